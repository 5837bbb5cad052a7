"""Where a word such as `order`, `post` or 评论 names a thing, and so asks for nothing.

In doubt it is a noun: an act that was meant then needs approval, whereas one that was not meant cannot be undone.
"""

import re

from tandem_actions.words.people import is_person

_VERB_OR_NOUN = (
    r"(?:(?:re-?|pre-?)?order|purchase|refund|charge|deposit|book|reserve|transfer|wire(?: transfer)?|pay|tip|rent|bid"
    r"|upgrade|top up|check ?out|e-?mail|mail|message|text|dm|ping|contact|request|reply|answer|report|forward|rsvp"
    r"|invite|share|(?:re-?)?post|comment|(?:re-?)?tweet|release|deploy|trash|bin)"
)
_IS_VERB_OR_NOUN = re.compile(rf"{_VERB_OR_NOUN}\b")
# The second half of a compound, as in `order tracking`.
_HEAD = (
    r"(?:status(?:es)?|histor(?:y|ies)|details?|summar(?:y|ies)|info|information|overview|confirmations?|tracking"
    r"|progress|numbers?|ids?|references?|codes?|dates?|times?|counts?|totals?|amounts?|values?|prices?|costs?|rates?"
    r"|limits?|polic(?:y|ies)|settings?|preferences|options?|methods?|types?|logs?|records?|notes|lists?|pages?"
    r"|sections?|threads?|views|likes|stats|statistics|analytics|metrics|performance|volume|frequency|schedule"
    r"|availability|recommendations|reviews|ratings?|authors?|titles?|contents?|length|size|links?|urls?|receipts?"
    r"|slips?|stubs?|periods?|orders|requests|templates?|fields?|box|folder|tab|rows?|column|cell|card|quota|usage|deadline|due|eta)"
)
_COMPOUND = re.compile(
    rf"(?!pay (?:\S+ )?(?:amount|total|order|request)|charge card){_VERB_OR_NOUN} (?:#?\d+ )?{_HEAD}\b"
    r"|(?:wire |wire transfer |transfer |refund )fees?\b"
)
_HAS_RECIPIENT = re.compile(r"(?:e-?mail|mail|message|text|dm|forward|share|post|deploy)\b.* (?:to|with) \S")
_DESCRIBED = re.compile(
    rf"{_VERB_OR_NOUN} (?:of\b|(?:#?\d+|from \S+) (?:is|was|has|had|did|does|seems|looks|never|\w+ed)(?:n't)?\b"
    r"|from (?:last|this|yesterday|today)\b)"
    r"|(?:e-?mail|mail|message|text|reply|answer|invite|comment|post|tweet|request) (?:from|by) "
    r"(?!my\b|our\b|e-?mail|.*\bto\b)"
)
_WITH_AN_OBJECT = re.compile(
    r"\S+ (?:(?:a|an|the|my|our|this|that|these|those|all|each|every|both|some|it|them|him|her|me|us|one|two|three"
    r"|to|for|with|on|whichever)\b|[\d\"$€£¥])"
)
_LISTS_THINGS = re.compile(r"(?:show|list|compare|count|extract|collect|display|(?:tell|give) (?:me|us))\b")

_CHINESE_VERB_OR_NOUN = re.compile(
    "评论|留言|评价|回复|答复|回信|私信|通知|提醒|反馈|联系|转发|提交|转账|汇款|退款|还款|充值|提现|支付|付款|付费|续费|缴|捐|打赏"
    "|结[账算]|购买|订购|预[订定约]|分享|共享|邀请|授权|发布|部署|上线|公开"
)
_CHINESE_HEAD = re.compile(
    "[费款]?(?:进度|进展|结果|内容|链接|信息|情况|通知单|凭证|回执|截图|单号|编号|单$|账单|流水|日志|额度|限额|次数|总额|比例|率"
    "|须知|指南|条款|期限|地址|电话|模板|权限|原因|渠道|密码|手续费|成功|失败|会$|函)"
)
_CHINESE_LOOKING = re.compile(
    "(?:查|看|读|搜|核对|核实|总结|汇总|整理|翻译|统计|分析|比较|对比|复制|下载|导出|列出|了解|跟踪)(?!.*[后再就去来完并请帮给])"
)
_CHINESE_OBJECT = re.compile(r'[他她它给"\d]|一下')


def starts_with_verb_or_noun(words: str) -> bool:
    return _IS_VERB_OR_NOUN.match(words) is not None


def starts_with_a_noun(clause: str) -> bool:
    """`Order status` and `Reply from Bob` do. `Email status report to Bob` does not."""
    if _DESCRIBED.match(clause):
        return True
    return bool(_COMPOUND.match(clause)) and not _HAS_RECIPIENT.match(clause)


def lists_things(clause: str) -> bool:
    """Whether what follows `and` or a comma may be one more thing to show: `List the author and post count`."""
    return _LISTS_THINGS.match(clause) is not None


def may_be_a_listed_thing(clause: str) -> bool:
    return starts_with_verb_or_noun(clause) and not _WITH_AN_OBJECT.match(clause)


def is_chinese_noun(before: str, word: str, after: str) -> bool:
    """The first half of a compound, as in 退款进度, or what is looked at, as in 看下评论."""
    if not _CHINESE_VERB_OR_NOUN.fullmatch(word):
        return False
    if _CHINESE_HEAD.match(after):
        return not re.search("[给到至]", after)
    has_an_object = _CHINESE_OBJECT.match(after) or is_person(after[:2])
    return bool(_CHINESE_LOOKING.search(before)) and not has_an_object
