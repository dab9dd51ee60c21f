"""What the columns of a post are called in the files that people have."""

import re
from functools import lru_cache

from renown.text.terms import fold

ROLES = {
    role: names.split()
    for role, names in {
        "text": """extendedtweetfulltext fulltext rawcontent text content body selftext message
            tweet review post comment hitsentence caption feedback verbatim texte texto testo
            tekst inhalt nachricht snippet openingtext mention description sentence""",
        "time": """createdat created datetime timestamp date createddate createdtime createtime
            datecreated publishedat published publisheddate publishdate datepublished
            publicationdate pubdate postedat posted postedon dateposted timeposted
            submitdateandtime dateandtime submitted at time when day datum fecha""",
        "clock": "time hrs hour uhrzeit heure hora",
        "id": "idstr id restid resourceid documentid guid uuid",
        "author": """authorhandle userscreenname screenname userusername authorusername userhandle
            username handle author user authorname influencer profile reviewer reviewernickname
            nickname account postedby autor auteur authorid userid""",
        "language": "lang language languagecode reviewerlanguage sprache langue idioma",
        "engagement": "engagement engagements totalengagement totalengagements interactions",
        "likes": "likes like favorite favorites favourites xlikes twitterlikes thumbsup upvotes",
        "replies": "replies reply comments xreplies twitterreplies",
        "reposts": "reposts repost retweets retweet shares share xreposts twitterretweets",
        "audience": """audience reach reachnew impressions impression views view followers
            follower userfollowers authorfollowers""",
        "network": "network platform socialnetwork channel pagetype site sourcename source",
        "rating": "starrating stars star rating score",
        "link": "link url permalink",
        "repost": """repost isrepost isretweet retweetedstatusid referencedtweetsretweetedid
            retweetedtweetid retweetid engagementtype type""",
        "title": "title",
    }.items()
}
"""For each role, its usual names with the best first, in lower case and run together."""

_FILLER = {"post", "tweet", "message", "review", "comment", "mention", "status", "customer"}
_FILLER |= {"of", "the", "count", "num", "number", "utc", "gmt"}
_ELSEWHERE = re.compile(r"retweeted|quoted|referenced|replied|parent|place|media|entities|meta\b")
_ABOUT_AUTHOR = re.compile(r"user|author|owner|account")


@lru_cache(maxsize=8192)
def spellings(name: str) -> tuple[str, str]:
    """Return the name run together, with and without words such as "post" and "count"."""
    words = re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])))
    return "".join(words), "".join(word for word in words if word not in _FILLER)


def rank(name: str, role: str) -> tuple[int, int] | None:
    """Return how well a column's name fits a role, lower being better, or None if it does not."""
    path = name.split(".")
    for depth in range(min(len(path), 8)):
        parents = ".".join(path[:depth]).lower()
        if _ELSEWHERE.search(parents):
            break
        if _ABOUT_AUTHOR.search(parents) and role not in ("author", "audience"):
            break
        fits = [ROLES[role].index(s) for s in spellings(" ".join(path[depth:])) if s in ROLES[role]]
        if fits:
            return min(fits), depth
    return None


def familiarity(names: list[str], text_column: str | None = None) -> int:
    """Return how much these cells sound like the header of a table of posts."""
    names = [name for name in names if len(name) < 100]
    if text_column and spellings(text_column)[0] in (spellings(name)[0] for name in names):
        return 100
    found = {role for role in ROLES for name in names if rank(name, role)}
    return len(found) + 2 * ("text" in found)
