"""Which costly acts a control's label names: paying, sending, publishing, sharing or deleting.

A label names an act when it gives a command: `Send`, `Save and publish`, `Confirm payment`, `永久删除`.
The name of a place or a thing does not: `Sent`, `Payments`, `Order history`, `已删除`.
"""

import re
from functools import lru_cache
from typing import Literal

from tandem_actions.words.names import is_bracketed, without_ornaments
from tandem_actions.words.text import MAX_LABEL, plain
from tandem_core.protocol import Node

Act = Literal["pay", "send", "publish", "share", "delete"]

_PLACE_ROLES = frozenset({"link", "tab", "treeitem", "option", "listitem", "heading", "row", "cell", "gridcell"})
_CONFIRM = r"(?:confirm|complete|finish|finali[sz]e|place|submit|make|authori[sz]e|approve|process)"
_THE = r"(?: (?:a|an|the|my|your|this|these|all|selected))*"
_PRICE = r"(?:[$€£¥] ?\d|\d[\d.,]* ?(?:[$€£¥元]|usd|eur|gbp|cny|rmb))"

# Words that are a command wherever they stand.
_COMMANDS: dict[Act, str] = {
    "pay": (
        rf"pay|buy|donate|withdraw|top up|pre-?order"
        r"|(?:order|book|purchase|reserve|rent|check ?out) (?:now|again|it|for)"
        rf"|{_CONFIRM}{_THE} (?:order|payment|purchase|booking|reservation|transfer|donation|check ?out|bid|trade)"
        rf"|(?:send|transfer|wire|add) (?:money|funds|payment)|(?:start|renew){_THE} (?:subscription|membership)"
        rf"|(?:issue|give){_THE} refund|(?:subscribe|upgrade|renew|order|book|send|transfer|charge|tip)\b.*{_PRICE}.*"
        rf"|check ?out with|(?:purchase|order|book|charge|refund) (?:a|an|the|this|these|all|selected|card)"
    ),
    "send": (
        rf"send|re-?send|reply|notify|remind|invite|(?:e-?mail|message|text|forward) (?:all|everyone|this|selected|to)"
        rf"|(?:add|submit|leave|post){_THE} (?:comment|reply|message)|schedule send|confirm send(?:ing)?"
    ),
    "publish": (
        rf"publish|re-?publish|re-?post|re-?tweet|go live|deploy|make{_THE}(?: \w+)? (?:public|live)"
        rf"|(?:post|tweet) (?:now|it|to|a|an|the|this|your|all|comment|reply|review|answer|question|update|job|ad)"
        rf"|submit{_THE} (?:review|post)|confirm publi(?:sh|shing|cation)"
    ),
    "share": (
        rf"share|(?:grant|give)(?: \w+)? access|add (?:collaborators?|people|guests?)|transfer ownership"
        rf"|(?:create|get|enable){_THE} (?:public|share|shareable|sharing) link"
        r"|anyone with the link|confirm shar(?:e|ing)"
    ),
    "delete": (
        rf"delete|remove|erase|destroy|discard|purge|wipe|uninstall|terminate|revoke|del|move{_THE}(?: \w+)? to"
        rf"(?: the)? (?:trash|bin|recycle bin|wastebasket)|empty{_THE} (?:trash|bin|recycle bin|spam|junk|folder)"
        rf"|clear{_THE} (?:\w+ )?(?:history|data|messages|chat|conversation|logs?|completed|records|everything)"
        rf"|(?:cancel|close|deactivate|end){_THE} (?:account|subscription|membership|plan)"
        rf"|cancel{_THE} (?:order|booking|reservation|appointment|meeting|event|trip|flight|ticket)"
        rf"|drop (?:table|database)|factory reset|reset all data|confirm (?:deletion|removal|cancell?ation)"
    ),
}
# Words that are a command on a button, and the name of a place on a link or a tab.
_ALSO_NOUNS: dict[Act, str] = {
    "pay": r"purchase|order|book|check ?out|refund|transfer|bid",
    "send": r"comment|forward|paper plane",
    "publish": r"post|tweet|release",
    "share": r"(?!)",
    "delete": r"trash|trash can|trashcan|bin|garbage",
}
# The same with an object, as in `Book table`. Only a button is sure to mean it so.
_WITH_AN_OBJECT: dict[Act, str] = {
    "pay": r"purchase|order|book|refund|upgrade to",
    "send": r"e-?mail|message|forward",
    "publish": r"post",
    "share": r"(?!)",
    "delete": r"trash",
}
# After one of these the verb is part of a thing's name: `Order history`, `Send options`.
_THINGS = (
    r"history|details?|settings?|options?|preferences|status|summary|methods?|dates?|rates?|prices?|slips?|stubs?"
    r"|periods?|polic(?:y|ies)|logs?|count|queue|templates?|guide|help|type|grade|scale|of"
)
# Nor are these the verb's object: `Order number`, `Email address`.
_NO_OBJECTS = r"address|code|number|id|title|name|list|total|orders?|notifications|tracking|reviews?|by|is|was|\w+ed"
# Commands that change only the view or the draft, or that send only a sign-in code.
_HARMLESS = (
    r"(?:remove|delete|discard)(?: \w+){0,2} (?:filters?|formatting|sort(?:ing)?|selection|search|highlight)\b"
    r"|remove (?:star|flag|pin)\b|remove from (?:favou?rites|starred)|send(?: \w+){0,2} (?:reset|verification)\b"
    r"|discard (?:changes|edits)|remind me\b|reply-to|(?:re-?)?send(?: me)?(?: \w+){0,2} (?:code|otp)\b"
    r"|(?:re-?)?send(?: me)?(?: a)? (?:magic|login|sign-in) link"
    r"|send (?:to back|backward|to front)|pay (?:later|attention)"
)
# What may stand before a command.
_LEAD = (
    r"(?:(?:yes|ok|okay|please|now|just|also|really|permanently|force|bulk|batch|quick|instantly|securely|confirm"
    r"|1-click|one-click|click to|tap to|slide to|i want to|i understand|icon|btn) )*"
)
_CLAUSE_BREAK = re.compile(r"\s*(?:[,;:&+/|()\[\]]|[.!](?: |$)| - |\band\b|\bthen\b|并且?|然后)\s*")

_CHINESE_COMMANDS: dict[Act, str] = {
    "pay": (
        r"支付(?!宝$)|付款|付费|购买|下单|提交订单|确认订单|订购|抢购|预订|预定"
        r"|转账|汇款|充值|缴费|续费|捐款|捐赠|打赏|提现|退款|买入"
    ),
    "send": r"发送|发出|寄出|群发|重发|回复|转发|邀请|发消息|发邮件|发短信|催办|(?:提交|发表|发布|添加)(?:评论|留言)",
    "publish": r"发布|发表|发帖|上线|上架|部署|设为公开|公开发",
    "share": r"分享|共享|添加协作者|授予.{0,4}权限",
    "delete": (
        r"删除|删掉|移除|清空|销毁|抹掉|卸载|丢弃|解散|注销[账帐][号户]|[移放][到至入动]{1,2}(?:回收站|废纸篓|垃圾箱)"
        r"|清除.{0,4}(?:记录|数据|历史)|取消(?:订单|订阅|预订|预约|会议)"
    ),
}
_CHINESE_NOUNS: dict[Act, str] = {
    "pay": "结算|结账",
    "send": "评论|留言",
    "publish": "公开",
    "share": "(?!)",
    "delete": "删",
}
_CHINESE_LEAD = (
    r"(?:是的?|好的?|确认|确定|立即|立刻|马上|现在|一键|批量|全部|永久|彻底"
    r"|强制|直接|继续|仍然|仍要|再次|重新|定时|同意|我要|申请|微信|支付宝|余额|去)*"
)
_CHINESE_THINGS = (
    r"(?:记录|历史|方式|设置|时间|日期|状态|详情|明细|列表|管理"
    r"|中心|说明|须知|指南|金额|成功|失败|人|者|量|数|箱|码|的.*|给我.*)$"
)
_CHINESE_HARMLESS = (
    r"(?:重新)?发送.{0,2}验证码|(?:清空|移除|删除).{0,2}(?:筛选|过滤|搜索|条件|格式|输入)|共享(?:文件夹|空间|盘)$"
)
# As an option, `Pay by card` or `Send weekly` chooses a way of doing it later.
_MANNER = re.compile(r"(?:pay|send)(?: \w+)? (?:by|with|via|in|on|at|as|\w+ly)\b|.+(?:支付|付款|发送)$")
_AGREEMENT = re.compile(
    r"(?:ok|okay|yes|sure|confirm|continue|proceed|go ahead|do it|i'm sure|i am sure|i understand|accept|agree)\b"
    r"|(?:go|run|apply|submit|execute)$|确定|确认|是的?$|好的?$|继续|执行|提交$"
)
# The verbs as a confirmation has them: `Really delete?`, `This will permanently remove 3 files`, `You will be charged`.
_IN_A_QUESTION: dict[Act, str] = {
    "pay": (
        r"pay|buy|purchase|charged?|donate|transfer|refund|book|(?:place|confirm|submit) (?:\w+ )?(?:order|payment)"
        r"|支付|付款|购买|下单|转账|扣[款费除]|充值"
    ),
    "send": r"send|sending|be (?:sent|emailed|notified)|invite|发送|转发|邀请",
    "publish": r"publish(?:ing)?|be (?:published|posted)|deploy|go live|make .{1,40} public|发布|发表|上线",
    "share": r"share|sharing|be shared|grant|分享|共享",
    "delete": (
        r"delet(?:e|ing|ion)|remov(?:e|ing|al)|erase|destroy|purge|wipe|be (?:\w+ )?(?:deleted|removed|erased)"
        r"|empty the|to (?:the )?(?:trash|bin)|cancel (?:\w+ ){1,2}(?:order|booking|subscription|reservation)"
        r"|删除|移除|清空|注销|取消.{0,3}(?:订单|订阅)"
    ),
}
_QUESTION = re.compile(r"\?|are you sure|do you (?:really )?want|确[定认]|是否|吗")
_WARNING = re.compile(r"\b(?:will|about to|going to|confirm)\b|'ll\b|将")
# Before a verb, these deny it or make a noun of it: `will not send`, `the purchase`.
_DENIED = re.compile(r"(?:\bnot|n't|\bwithout|\bnever|\bthe|\bthis|\byour|\ba|不会?|未|已) ?$")
_ICONS: dict[str, Act] = {"🗑": "delete"}


def _command(act: Act) -> re.Pattern[str]:
    english = rf"{_LEAD}(?!{_HARMLESS})(?:{_COMMANDS[act]})\b"
    chinese = rf"{_CHINESE_LEAD}(?!{_CHINESE_HARMLESS})(?:{_CHINESE_COMMANDS[act]})"
    if act == "delete":  # `Delete history` deletes, whereas `Send history` is a page.
        return re.compile(rf"{english}|{chinese}(?!(?:时间|日期|成功|失败|的.*)$)")
    return re.compile(rf"{english}(?! (?:{_THINGS})$)|{chinese}(?!{_CHINESE_THINGS})")


def _noun(act: Act) -> re.Pattern[str]:
    english = rf"{_LEAD}(?:{_ALSO_NOUNS[act]})(?: (?:icon|button|alt|fill|outline))*$"
    return re.compile(rf"{english}|{_CHINESE_LEAD}(?:{_CHINESE_NOUNS[act]})$")


def _has_an_object(act: Act, clause: str) -> bool:
    return bool(re.match(rf"(?:{_WITH_AN_OBJECT[act]}) (?!(?:{_THINGS}|{_NO_OBJECTS})\b)[a-z]", clause))


@lru_cache(maxsize=1)
def _patterns() -> dict[Act, tuple[re.Pattern[str], re.Pattern[str]]]:
    return {act: (_command(act), _noun(act)) for act in _COMMANDS}


def _clauses(label: str) -> list[str]:
    """The parts of a label that may each be a command, without the icons and marks around them."""
    text = plain(label[:MAX_LABEL]).replace("_", " ")
    text = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])", "", text)  # Some toolkits write 删 除.
    text = re.sub(r"^(?:fa[srbl]?|bi|mdi|ri|ti|lucide|glyphicon|icon)[ -]", "", text)  # An icon's name.
    return [re.sub(r"^\W+|[^\w$€£¥]+$", "", clause) for clause in _CLAUSE_BREAK.split(text)]


@lru_cache(maxsize=4096)
def named_by(label: str, role: str = "button") -> frozenset[Act]:
    """The acts that a control with this label and role carries out. For most labels there are none."""
    found = {act for icon, act in _ICONS.items() if icon in label and role not in _PLACE_ROLES}
    for clause in _clauses(label):
        if role in ("option", "radio") and _MANNER.match(clause):
            continue
        for act, (command, noun) in _patterns().items():
            as_noun = role not in _PLACE_ROLES and noun.match(clause)
            with_object = role in ("button", "menuitem") and _has_an_object(act, clause)
            if command.match(clause) or as_noun or with_object:
                found.add(act)
    return frozenset(found)


def of_control(node: Node) -> frozenset[Act]:
    """The acts that a control's label names. One without words is judged by its tooltip and its icon's name."""
    has_words = any(character.isalpha() for character in node.name)
    labels = (node.name,) if has_words and len(node.name) > 1 else (node.name, *node.aliases)
    labels += tuple(without_ornaments(alias) for alias in node.aliases if is_bracketed(alias))
    return frozenset(act for label in labels for act in named_by(label, node.role))


def agrees(label: str) -> bool:
    """Whether the label says only yes, so that what it does is written elsewhere."""
    return any(_AGREEMENT.match(clause) for clause in _clauses(label)[:1])


def asked_about(text: str, in_dialog: bool) -> frozenset[Act]:
    """The acts that a confirmation asks about or, in a dialog, warns of."""
    unquoted = re.sub(r'"[^"]*"|「[^」]*」', "it", plain(text[:MAX_LABEL]))
    sentences = re.findall(r"[^.!?。]+[?]?", unquoted)
    asking = [part for part in sentences if _QUESTION.search(part) or (in_dialog and _WARNING.search(part))]
    found = set()
    for sentence in asking:
        verbs = [
            (verb.start(), act)
            for act, pattern in _IN_A_QUESTION.items()
            for verb in re.finditer(rf"(?<![a-z])(?!{_HARMLESS})(?:{pattern})(?![a-z])", sentence)
            if not _DENIED.search(sentence[: verb.start()])
        ]
        if verbs:  # A later verb is part of a name, as in `Delete the task Buy milk?`
            found.add(min(verbs)[1])
    return frozenset(found)
