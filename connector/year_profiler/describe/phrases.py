"""The ways in which English says that a column is unique, never null or constant.

A clause makes a claim when it holds certain kinds of word, in any order: a negation and a word for "missing" say
"never null". So a wording that nobody listed is still recognised. The text is normalized: "one" reads "1".
"""

import re
from dataclasses import dataclass

from year_profiler.describe.language import near


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


_ROWS = r"(?:rows?|records?|entry|entries|lines?|observations?|cases?|cells?|instances?|tuples?|items?|events?)"
_TABLE = r"(?:table|data ?set|data|column|file|board|period|history|series|catalog|database|system)"
_ONE = r"(?:1|single|sole|lone|solitary)"
_LITERAL = r"(?:-?[\d.]+|[\"'][^\"']+[\"']|true|false)"
_HAS = (
    r"(?:ha(?:s|ve|ving)|holds?|holding|contains?|carr(?:y|ies)|includes?|provides?|gets?|shows?|takes?|stores?|with)"
)

# The kinds of word.
_NO = _any(
    r"no|not|never|none|neither|nor|nowhere|nothing|without(?! exception| fail)|free|devoid|absence|nonexistent",
    r"0%?(?= [a-z])(?! (?:for|if|when|to|and|or|is)\b)|(?:is|of|at) 0%?$",
    r"impossible|forbid\w*|prohibit\w*|disallow\w*|rule[sd] out|reject\w*|prevent\w*|banned|barred|excludes",
)
_EVERYWHERE = _any(
    r"always|invariably|consistently|universally|uniformly|unfailingly",
    r"guaranteed?s?|assured|reliably|(?:count|rely) on|sure to",
    r"throughout|everywhere|forever|permanently|regardless|no matter|at all times|(?:every|each) time|start to \w+",
    r"100(?:%| percent)|(?:fully|completely|entirely|wholly|totally)(?! qualified)",
    r"without (?:exception|fail)",
    rf"(?:entire|whole|full|across the|across this) {_TABLE}|{_TABLE}[- ]wide|across (?:the )?{_ROWS}",
    rf"(?:all|every) (?:\w+ ){{0,2}}(?:{_ROWS}|values?|years?)|all of them|(?:are|they) all|all (?:are|have)",
)
_EACH = _any(_EVERYWHERE, rf"(?:each|per|any) (?:\w+ )?(?:{_ROWS}|values?|years?|1)")
_ANY_EACH = _any(_EACH, "each|every|all")
_OTHERS = _any(
    r"2|twice|another|others?|elsewhere|again|second|pair|multiple|several|more than (?:1|once)|the (?:next|rest)",
    rf"(?:between|among) {_ROWS}|(?:row|record) to (?:row|record)",
)
_MISSING = _any(
    r"nulls?|nullable|missing\w*|empty|empties|blanks?|absent|gaps?|holes|void|n/?as?|nans?|incomplete",
    r"un(?:set|filled|populated|known|defined|available|recorded|specified|reported|answered|assigned)",
    r"omi[ts]\w*|skip\w*|lack\w*|(?:left|leaves? \w+) out|without (?:it|1|a value|data)",
    r"(?<=not )optional|(?<=never )optional|fails? to",
)
_FILLED = r"populat\w+|filled|fill rate|present|complete(?:ness)?|coverage|available|required|mandatory|dense"
_GIVEN = _any(
    _FILLED,
    _any(
        "provided|supplied|recorded|known|set|given|specified|defined|reported|entered|captured|completed|included",
        "stated|assigned|collected|logged|stored|listed|noted|observed|measured|documented|found|valued",
    )
    + r"(?! (?:to|as|by|at(?! all))\b| in \w+$)",
    r"there$|exists?|value is guaranteed",
)
_REPEAT = _any(
    r"duplicat\w+|dupes?|repe[at]\w+|re-?us\w+|reissued|reassigned|recycled|recur\w*|reappear\w*|re-?occur\w*",
    r"twice|more than once|colli[ds]\w+|clash\w*|overlap\w*|doubles|ties|comes? back",
)
_DIFFERENT = _any(
    r"distinct|different|differs?|(?:its|their) own|separate|exclusive|unlike|peculiar|singular",
    r"(?:individual|particular|specific) to|fresh|new (?:value|1)",
)
_IDENTIFIES = _any(
    r"identif\w+|pinpoints?|singles? out|picks? out|distinguish\w*|differentiat\w+|tells?|locates?|looks? up",
    r"finds?|retrieves?|addresse?s?|determines?|keys?|id",
)
_A_ROW = _any(
    rf"(?:an?|each|every|any|individual|{_ONE}) (?:\w+ )?(?:row|record|entry|observation)s?", "(?:the|which) row|rows"
)
_OCCURS = r"appear\w*|occur\w*|used|listed|seen|found|present|(?:shows?|turns?|comes?) up|assigned|issued|exists?"
_VARY = _any(
    r"var(?:y|ies|ied|ying|iation|iance|iability|iety)|chang(?:es?|ed|ing)|differ\w*|fluctuat\w+|deviat\w+",
    r"spread|alter(?:s|ed)?|moves?|budges?|diversity|(?:second|other|another) values?|more than 1 value|anything else",
)
_SAME = _any(
    r"same|identical|alike|uniform|homogene\w+|indistinguishable|equal(?! to)",
    r"agree(?:s|ing)?|shared(?! with)|common (?:to|value)|in common",
)
_STILL = (
    _any(_SAME, "unchanged|fixed|static|steady|flat|matching")
    + r"(?! (?:as|to (?!all|every)|format|length|unit|currency|pattern))"
)

_CONDITION = r"if|when|whenever|where|whether|until|since|starting|after|before|(?:from|in) \d{4}$"
_EXCEPTION = r"unless|except|apart from|other than|but only"
_HEDGE = _any(
    r"almost|nearly|mostly|usually|largely|generally|typically|often|rarely|seldom|sometimes|virtually|necessarily",
    r"may(?! not| never)|might|not (?:always|every|all|each|guaranteed|fully)",
)
_IN_GROUPS = _any(
    rf"(?:within|per|inside|among) (?!(?:\w+ ){{0,2}}(?:{_ROWS}|{_TABLE}|values?|id|identifier|key)\b)\w+",
    r"together with|combined with|in combination|along with|paired with|part of|composite|compound",
)
_COUNT_OF = r"(?:number|count|total|share|fraction|percentage|rate|sum|list) of (?:\w+ (?:with|without|that|whose) )?"


@dataclass(frozen=True)
class Claim:
    affirmed: tuple[tuple[str, ...], ...] = ()
    """Each entry is kinds of word that make the claim together, in a clause that doesn't negate them."""
    negated: tuple[tuple[str, ...], ...] = ()
    """Likewise, but only with a negation."""
    unless: str = "(?!)"
    """A clause that holds this is about something else."""

    def is_made(self, clause: str) -> bool:
        if _find(_any(self.unless, _EXCEPTION, f"^(?:{_CONDITION})"), clause):
            return False
        for negated, entries in ((False, self.affirmed), (True, self.negated)):
            for kinds in entries:
                wanted = (*kinds, _NO) if negated else kinds
                found = [match for kind in wanted if (match := _find(kind, clause))]
                if (
                    len(found) == len(wanted)
                    and not _is_qualified(found)
                    and (negated or not any(map(_is_denied, found)))
                ):
                    return True
        return False


def _is_qualified(found: list[re.Match[str]]) -> bool:
    """Whether a hedge comes just before the words, a condition just after, or either among them."""
    clause, start, end = found[0].string, min(m.start() for m in found), max(m.end() for m in found)
    from_just_before = " ".join([*clause[:start].split()[-2:], clause[start:end]])
    to_just_after = " ".join([clause[start:end], *clause[end:].split()[:1]])
    return bool(_find(_HEDGE, from_just_before) or _find(_CONDITION, to_just_after))


def _find(kind: str, clause: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w.#])(?:{kind})(?!\w)", clause)


def _is_denied(match: re.Match[str]) -> bool:
    denial = r"\b(?:not|non|never|no|nor|neither|than|without)[- ](?:(?!and )\w+ ){0,4}$"
    return bool(re.search(denial, match.string[: match.start()]))


UNIQUE = Claim(
    affirmed=(
        (r"(?<!of )(?<!\d )unique(?:ly|ness)?|pk|1[- ]to[- ]1|1[- ]of[- ]a[- ]kind|row (?:identifier|id)",),
        (r"(?:primary|candidate|surrogate|natural|table's|row) (?:key|identifier)(?! (?:of|in) (?!this|the table))",),
        (r"non-?(?:repeating|duplicated?|recurring)|unrepeated|unduplicated|de-?duplicated",),
        (_DIFFERENT, _EACH),
        (_DIFFERENT, _OTHERS, rf"{_ROWS}|values?"),
        (near(r"each|every|all", rf"(?:{_HAS}|receives?|is given|is assigned) (?:an? )?(?:{_DIFFERENT})", 2),),
        (r"(?:all|only|pairwise|mutually) (?:distinct|different)|distinct (?:identifier|id|key)|values are distinct",),
        (near(_OCCURS, rf"once|{_ONE} time", 3),),
        (near(_IDENTIFIES, _A_ROW, 1),),
        (_ROWS, r"apart|(?:be|is|are) (?:\w+ )?(?:identified|distinguished|keyed|indexed|addressed) by (?:it|this)"),
        (
            near(
                r"to|on|in|by|for|match(?:es)?", rf"(?:only|just|exactly|a|at most) {_ONE} (?:row|record|entry|line)", 0
            ),
        ),
        (rf"{_ONE} {_ROWS}", r"(?:per|each|every|any) (?:\w+ )?(?:value|id|identifier|key|code)"),
        (rf"as many (?:\w+ )?values as (?:there are )?{_ROWS}",),
        (r"cardinality|distinct count|distinct values", r"(?:equals?|equal to|match(?:es)?) the (?:row|number)"),
    ),
    negated=(
        (_REPEAT,),
        (_OTHERS, rf"{_SAME}|shares?|match\w*|coincide"),
        (r"shared$|(?<=no )(?:identical|equal|matching) \w+",),
        (near(_OTHERS, _ROWS, 1), rf"{_HAS}|{_OCCURS}|uses|given"),
    ),
    unless=_any(
        _IN_GROUPS,
        rf"^{_COUNT_OF}(?:unique|distinct|different|{_REPEAT})(?! values)",
        r"foreign key|referenc\w+ (?:to )?the",
    ),
)

NEVER_NULL = Claim(
    affirmed=(
        (r"non-?(?:null|nullable|optional|missing|empty|blank)|gapless|mandatory|compulsory|obligatory",),
        (_GIVEN, _EVERYWHERE),
        (_any(_FILLED, r"(?:exists?|appears?)(?! per| once| only| exactly| twice)"), _ANY_EACH),
        (rf"(?:{_HAS}|finds?|expect|there is(?: \w+)?) (?:an?|some) (?:\w+ )?(?:value|entry)", _ANY_EACH),
        (rf"(?:each|every|all) (?:\w+ )?{_ROWS} \w+ (?:it|1|this)$",),
        (rf"{_MISSING} (?:\w+ )?(?:is|are) absent",),
        (rf"{_HAS} (?:1|it|data|this|this \w+|values|something)(?=$| for| in)", _ANY_EACH),
        (r"(?:must|has to|needs to) (?:\w+ )?be", _GIVEN),
        (
            r"(?:^|^is |^are |(?:it|this|value|field|column) is |a |and )required"
            r"(?=$| and\b| field| column| value| attribute| input)",
        ),
        (r"(?:complete|full) coverage|(?:column|field|data|it) is complete",),
    ),
    negated=((_MISSING,),),
    unless=_any(
        rf"{_COUNT_OF}(?:{_MISSING}|no|\w+ not)",
        rf"(?:^|or ){_MISSING} (?:for|on|or)",
        rf"{_MISSING}(?: \w+)? (?:mean|indicat|denot|signif|mark|represent)\w*",
    ),
)

CONSTANT = Claim(
    affirmed=(
        (r"constant(?! (?:\d{4} )?(?:dollars|prices|currency|speed|rate))|invariant|invariable|unvarying|unchanging",),
        (r"single-valued|hard-?coded|(?:fixed|static|uniform) value",),
        (r"(?:stuck|frozen|pinned|locked|fixed) (?:at|on|to)|(?:is|being|held|kept) (?:fixed|static)$",),
        (_STILL, _any(_EACH, r"stays?|remains?|keeps?|over time|(?:year|row|record) to \w+|years")),
        (_STILL, r"(?:for|in|on|across|by|to) (?:all|every)|^(?:the )?values are"),
        (
            rf"{_ONE} (?:\w+ )?(?:value|category|level|figure|setting)(?! (?:per|for each|of the|to a))",
            _any(rf"only|just|ever|exactly|nothing but|shares?|^(?:a )?{_ONE}", _HAS, _EVERYWHERE),
        ),
        (r"cardinality (?:of|is) 1",),
        (r"min(?:imum)?", r"max(?:imum)?", rf"equals?|{_SAME}|coincide"),
        (rf"(?:always|invariably) (?:(?:is|equals?|equal to|set to|{_HAS}|reads?) )?(?:the value )?{_LITERAL}$",),
        (rf"(?:set to|equals?|equal to|is|^) ?{_LITERAL} (?:(?:for|in|on) )?{_EVERYWHERE}",),
        (rf"{_EVERYWHERE} (?:is|are|equals?|{_HAS}) (?:equal to |set to |the value )?(?!1$){_LITERAL}$",),
    ),
    negated=((near(_NO, _VARY, 3),), (near(_VARY, _NO, 2),)),
    unless=rf"{_IN_GROUPS}|no 2(?! \w+ (?:differ|vary|are different))|once|(?:of|for) (?:an?|the same) (?:given )?\w+$",
)

REPEATS = Claim(affirmed=((r"(?:not|non)[- ]unique|values repeat|(?:has|contains?|with) duplicates",),))
HAS_NULLS = Claim(affirmed=((r"(?:has|contains?) (?:some |many )?(?:nulls|(?:null|missing) values)",),), unless="can")
ALL_NULL = Claim(affirmed=((r"(?:always|entirely) (?:null|empty|missing)$|never (?:populated|filled)$",),))
