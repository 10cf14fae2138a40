import io
import json
import re
import urllib.error

import checkpoints
import deepl
import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from libretranslatepy import LibreTranslateAPI
from lxml import etree
from serving import new_key, serving, wait_until

from dejadit import Memory

KNOWN = ("Salt & pepper are <free>.", "Salz & Pfeffer sind <gratis>.")


@pytest.fixture
def client(server, key, tmp_path):
    Memory.open("pumps", tenant=tmp_path.name).add(*KNOWN)
    return deepl.DeepLClient(key, server_url=server.url, send_platform_info=False)


def test_deepl_text_follows_the_keys_memory(client, server):
    first, second = client.translate_text(
        [KNOWN[0], "Good morning."], target_lang="DE", formality="more"
    )
    assert (first.text, first.detected_source_lang, first.billed_characters) == (KNOWN[1], "EN", 25)
    assert "Morgen" in second.text
    forms = [
        client.translate_text("Where do you live?", target_lang="DE", formality=f).text
        for f in ("more", "less")
    ]
    assert [text.split()[-1] for text in forms] == ["Sie?", "du?"]
    assert client.translate_text(KNOWN[1], source_lang="DE", target_lang="EN-GB").text == KNOWN[0]
    assert "EN" in [language.code for language in client.get_source_languages()]
    assert {"DE", "FR"} <= {language.code for language in client.get_target_languages()}
    assert not client.get_usage().any_limit_reached
    with pytest.raises(deepl.DeepLException, match="no model for en to ja"):
        client.translate_text("Hello", source_lang="EN", target_lang="JA")
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=server.url).get_usage()


def test_deepl_markup_stays_well_formed(client):
    def xml(text, **more):
        return client.translate_text(text, target_lang="DE", tag_handling="xml", **more).text

    assert xml("Salt &amp; pepper are &lt;free&gt;.") == "Salz &amp; Pfeffer sind &lt;gratis&gt;."
    assert xml('Delete <x id="7"></x> files now.', ignore_tags="x").count('<x id="7"></x>') == 1
    root = etree.fromstring(
        xml(
            "<a><h>Good morning</h><!-- note --><p>Press <k>Open file</k> to <b>start</b>.</p></a>",
            ignore_tags=["k"],
        )
    )
    assert root.findtext("h").endswith("Morgen")
    assert (root.findtext("p/k"), root[1].text) == ("Open file", " note ")
    assert root.findtext("p/b")


def test_weblates_requests_are_answered(server, key):
    weblate = server.client(Authorization=f"DeepL-Auth-Key {key}")
    assert weblate.get("/v3/languages?resource=write").json() == []
    languages = weblate.get("/v3/languages?resource=translate_text").json()
    assert {"lang": "de", "usable_as_target": True}.items() <= languages[0].items()
    form = {"text": ["Yes", "No"], "source_lang": "EN", "target_lang": "DE", "formality": "default"}
    assert len(weblate.post("/v2/translate", data=form).json()["translations"]) == 2
    assert server.client().get("/languages").json()[1]["targets"] == ["de", "fr", "ro"]


def test_deepl_glossaries_of_both_versions(client):
    def door(glossary):
        return client.translate_text(
            "We painted a door yesterday.", source_lang="EN", target_lang="DE", glossary=glossary
        ).text

    old = client.create_glossary("doors", "EN", "DE", {"door": "Pforte"})
    assert "Pforte" in door(old)
    assert client.get_glossary_entries(old) == {"door": "Pforte"}
    entries = deepl.api_data.MultilingualGlossaryDictionaryEntries
    new = client.create_multilingual_glossary(
        "doors",
        [entries("EN", "DE", {"door": "Luke", "a": "b"}), entries("EN", "FR", {"door": "huis"})],
    )
    client.update_multilingual_glossary_dictionary(new, entries("EN", "DE", {"door": "Klappe"}))
    assert "Klappe" in door(new.glossary_id)
    (dictionary,) = client.get_multilingual_glossary_entries(new, "EN", "DE").dictionaries
    assert dictionary.entries == "a\tb\ndoor\tKlappe"
    assert (
        client.replace_multilingual_glossary_dictionary(
            new, entries("EN", "DE", {"x": "y"})
        ).entry_count
        == 1
    )
    client.delete_multilingual_glossary_dictionary(new, None, "EN", "FR")
    assert client.update_multilingual_glossary_name(new, "gates").name == "gates"
    client.delete_glossary(old)
    assert [glossary.name for glossary in client.list_multilingual_glossaries()] == ["gates"]
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(old.glossary_id)


def test_deepl_documents_and_memories(client, tmp_path):
    handle = client.translate_document_upload(KNOWN[0], target_lang="DE", filename="a.txt")
    wait_until(lambda: client.translate_document_get_status(handle).done)
    client.translate_document_download(handle, output := io.BytesIO())
    assert output.getvalue().decode() == KNOWN[1]

    (pumps,) = client.list_translation_memories()
    client.export_translation_memory_to_filepath(pumps, tmp_path / "out.tmx")
    content = (tmp_path / "out.tmx").read_bytes()
    started = client.create_translation_memory_import("pumps.tmx", len(content))
    client.upload_translation_memory_file(started, content)
    job = wait_until(lambda: (j := client.get_translation_memory_job(started.job_id)).done and j)
    copy = client.get_translation_memory(job.result.translation_memory_id)
    assert (copy.name, copy.segment_count) == ("pumps 2", pumps.segment_count)
    with pytest.raises(deepl.DeepLException):
        client.upload_translation_memory_file(started, content)
    page = client.list_translation_memory_segments(copy, page_size=2)
    rest = client.list_translation_memory_segments(copy, page_cursor=page.next_page_cursor)
    assert len(page.segments + rest.segments) == copy.segment_count
    client.delete_translation_memory(pumps)
    assert (
        client.translate_text(KNOWN[0], target_lang="DE", translation_memory=copy).text == KNOWN[1]
    )


def test_libretranslate(server, key, tmp_path):
    libre, raw = LibreTranslateAPI(server.url, key), server.client()
    assert "[X12X]" in libre.translate("Delete [X12X] files.", "en", "de")
    assert libre.detect("Das ist nicht der Hahn, und wir wissen es.")[0]["language"] == "de"
    assert "en" in [language["code"] for language in libre.languages()]
    fields = {"source": "en", "target": "de", "api_key": key}
    assert raw.post("/suggest", data=fields | {"q": "Howdy", "s": "Moin"}).json() == {
        "success": True
    }
    reply = raw.post(
        "/translate",
        json=fields | {"q": ["Howdy", "<p>Howdy</p>"], "source": "auto", "format": "html"},
    )
    assert reply.json()["translatedText"] == ["Moin", "<p>Moin</p>"]
    address = raw.post("/translate_file", data=fields, files={"file": ("a.txt", "Howdy")}).json()
    assert raw.get(address["translatedFileUrl"]).text == "Moin"
    reading = fields | {"q": "a", "s": "b", "api_key": new_key(tmp_path.name, read_only=True)}
    assert raw.post("/suggest", data=reading).status_code == 403
    with pytest.raises(urllib.error.HTTPError, match="403"):
        LibreTranslateAPI(server.url, "wrong").translate("a", "en", "de")


def test_apertium(server, key, client):
    def ask(**fields):
        return server.client().get("/apertium/translate", params={"q": KNOWN[0], **fields}).json()

    assert ask(langpair="en_US|de_DE", key=key)["responseData"] == {"translatedText": KNOWN[1]}
    assert ask(langpair="en|de", key="wrong")["responseStatus"] == 403
    assert ask(langpair="en", key=key)["responseStatus"] == 400
    pairs = server.client().get("/apertium/listPairs").json()["responseData"]
    assert {"sourceLanguage": "en", "targetLanguage": "de"} in pairs
    assert key not in server.log


def test_opus_cat(memory, tmp_path):
    memory.add(*KNOWN)
    with serving(tmp_path, "--opus-cat", "test", "--opus-cat-port", "0") as server:
        address = wait_until(lambda: re.search(r"OPUS-CAT is on (\S+)", server.log))[1]
        plugin = httpx2.Client(base_url=f"{address}/MtRestService", trust_env=False)
        fields = {"input": KNOWN[0], "srcLangCode": "en", "trgLangCode": "de", "modelTag": ""}
        assert plugin.get("/TranslateJson", params=fields).json()["translation"] == KNOWN[1]
        assert plugin.post("/translatepost", params=fields).json()["translation"] == KNOWN[1]
        assert plugin.post("/PreOrderBatch", params=fields, json=["a"]).status_code == 200
        assert plugin.get("/ListSupportedLanguagePairs").json() == ["en-de"]
        assert plugin.get("/GetLanguagePairModelTags", params=fields).json() == ["test"]
        assert "t5-small" in plugin.get("/CheckModelStatus", params=fields).json()
        tagged = "Open the  TAGPAIRSTART red TAGPAIREND  door PLACEHOLDER ."
        answer = plugin.get("/TranslateJson", params=fields | {"input": tagged}).json()
        assert re.search(
            r"die TAGPAIRSTART rote TAGPAIREND Tür\b.*\bPLACEHOLDER\b", answer["translation"]
        )
        for headers in ({"Host": "rebound.example"}, {"Sec-Fetch-Site": "cross-site"}):
            assert plugin.get("/TranslateJson", params=fields, headers=headers).status_code == 403
        assert plugin.get(f"{address}/api/memories").status_code == 404
        assert server.client().get("/MtRestService/TranslateJson").status_code == 404


def test_a_server_offers_what_it_has_under_the_codes_that_clients_use(tmp_path, write):
    tags = ["zh_Hant", "nob", "tgl", "pob", "por"]
    checkpoints.marian(
        tmp_path / "model", languages=("fr", "mul"), tokens=[f">>{t}<<" for t in tags]
    )
    Memory.open("taiwan", "fr", "zh-TW").add("Oui", "是的")
    Memory.open("unserved", "fr", "ko")
    named = ["--memory", "taiwan", "--opus-cat", "taiwan", "--opus-cat-port", "0"]
    with serving(tmp_path, *named, model=tmp_path / "model") as server:
        client = deepl.DeepLClient("any", server_url=server.url, send_platform_info=False)
        codes = {language.code for language in client.get_target_languages()}
        assert codes == {"ZH-HANT", "ZH-TW", "NB", "NO", "FIL", "TL", "PT-BR", "PT-PT"}
        listed = {each["code"]: each for each in server.client().get("/languages").json()}
        assert {"zh-Hant", "nb", "fil", "pt-PT"} <= set(listed["fr"]["targets"])
        assert client.translate_text("Oui", target_lang="ZH-HANT").text == "是的"
        assert client.translate_text("test", source_lang="EN", target_lang="DE").text == "test"
        glossary = client.create_glossary(
            "long", "fr", "nb", {"oui": "ja", "non " * 200 + "x": "nei"}
        )
        assert glossary.entry_count == 1
        address = wait_until(lambda: re.search(r"OPUS-CAT is on (\S+)", server.log))[1]
        fields = {"input": "Oui", "srcLangCode": "fr", "trgLangCode": "zh"}
        assert (
            httpx2.get(f"{address}/MtRestService/Translate", params=fields, trust_env=False).text
            == "是的"
        )


NAMES = (
    "text q s source target source_lang target_lang langpair format tag_handling ignore_tags name "
    "entries dictionaries glossary_id translation_memory_id source_file file document_key"
)
VALUES = st.recursive(
    st.sampled_from(
        ["en", "de", "xml", "html", "en|de", "a\tb", "<b>a</b><i>", "\0", "\ud800", None, 5]
    )
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("file_name"), inner),
    max_leaves=3,
)
PATHS = (
    "/v2/translate /v2/glossaries /v3/glossaries /v2/document /v2/document/x /translate /detect "
    "/suggest /translate_file /apertium/translate /v3/translation_memories/import"
)


@settings(max_examples=300)
@given(
    st.sampled_from(PATHS.split()),
    st.dictionaries(st.sampled_from(NAMES.split()), VALUES, max_size=2),
)
def test_odd_fields_never_fail_the_server(server, key, path, odd):
    usual = dict.fromkeys(("text", "q", "s", "name"), "Yes") | {
        "langpair": "en|de",
        "entries": "a\tb",
    }
    usual |= {"source": "en", "source_lang": "en", "target": "de", "target_lang": "de"}
    body, headers = json.dumps(usual | odd), {"Content-Type": "application/json"}
    assert server.client(key).post(path, content=body, headers=headers).status_code < 500
