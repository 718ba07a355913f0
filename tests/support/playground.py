import html
import re


def text_of(response, status=200):
    """What a page says, without its markup."""
    assert response.status_code == status, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def links_of(response, containing=""):
    return [html.unescape(link) for link in re.findall(rf'<a [^>]*{containing}[^>]*?href="([^"]*)"', response.text)]
