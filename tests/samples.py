"""Small files that tests of several folders build."""


def xliff(units, attributes=""):
    file = "<file original='f' source-language='en' target-language='de'>"
    return f"<xliff version='1.2'{attributes}>{file}<body>{units}</body></file></xliff>"


def unit(source, rest="", attributes=""):
    return (
        f"<trans-unit id='{len(source)}'{attributes}><source>{source}</source>{rest}</trans-unit>"
    )
