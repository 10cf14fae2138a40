"""Run by Weblate's own interpreter: its connectors against a server. Prints what they return."""

import json
import sys
import types

import django
from django.conf import settings
from weblate import settings_example

folder, url, key = sys.argv[1:]
own = {name: value for name, value in vars(settings_example).items() if name.isupper()}
cache = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
own |= {"CACHES": {"default": cache, "avatar": cache}, "SECRET_KEY": "test", "LOGGING": {}}
own |= {"DATA_DIR": folder, "CACHE_DIR": folder, "SITE_DOMAIN": "localhost"}
own |= {"DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}}
settings.configure(**own | {"ALLOWED_MACHINERY_DOMAINS": ["127.0.0.1"]})
django.setup()

from weblate.machinery.deepl import DeepLTranslation  # noqa: E402
from weblate.machinery.libretranslate import LibreTranslateTranslation  # noqa: E402

found = {}
for kind in (DeepLTranslation, LibreTranslateTranslation):
    connector = kind({"url": url, "key": key})
    connector.validate_settings()
    for code in ("zh_Hant", "nb_NO", "fil", "pt_PT", "pt_BR"):
        pair = connector.get_languages(*(types.SimpleNamespace(code=c) for c in ("fr", code)))
        suggestions = connector.download_multiple_translations(*pair, [("Oui", None)])
        found.setdefault(code, []).append(suggestions["Oui"][0]["text"])
print(json.dumps(found))
