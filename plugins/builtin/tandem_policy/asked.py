"""Which costly acts an instruction asks for. Only its own words count, so no page can have a say.

A verb asks for its act where it gives a command: at the start of a clause, or after words such as `please` or
`I want to`. It does not in a question, after a negation, as a noun or inside quotes.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from tandem_actions.words import acts
from tandem_actions.words.acts import Act
from tandem_actions.words.text import plain
from tandem_core.plan import Step, substitute
from tandem_policy import nouns
from tandem_policy.controls import SEARCH
from tandem_verbs.check import Check

_THING = r"(?:(?:a|an|the|my|our|this|that|these|those|all|your|his|her|their) )?(?:\S+ ){0,3}?"
_AMOUNT = r"(?:[$€£¥] ?\d|\d[\d.,]* ?(?:[$€£¥]|dollars|euros|pounds|usd|eur|gbp)|money\b|funds\b)"
# What follows a word such as `order` or `email` when it is a verb, and not a noun in a list or a heading.
_OBJECT = (
    r"(?= (?!(?:is|are|was|has|should|must|by|of|field|box|button|address|number|no|id|status|history|date|details?"
    r"|total|list|page|title|name|text|body|subject|count|price|settings?|notifications?|prices|office)\b)"
    r"(?!#?\d+(?:$| status))[^\s:=])"
)
_NOT_SORTING = r"(?!.*\b(?:alphabetical\w*|ascending|descending|by (?:date|name|price|size|title|\w+ column))\b)"
_NOT_THE_VIEW = (
    rf"(?! {_THING}(?:filters?|search|selection|sorting|formatting|field|box|form|dialog|pop-?up|prompt|banner)\b)"
)

# The first act is the one that the verb means. The others are what apps also call it: a comment's button says Post.
_VERBS: tuple[tuple[tuple[Act, ...], str], ...] = (
    (
        ("pay",),
        r"pay(?! attention)|buy|re-?order|pre-?order|donate|tip|withdraw|top up|recharge|renew|settle"
        r"|reimburse|rent|bid|subscribe(?!.*\b(?:newsletter|updates|feed|channel|list|thread|issue)\b)"
        rf"|upgrade|(?:purchase|refund|charge|deposit|sell){_OBJECT}|order{_OBJECT}{_NOT_SORTING}"
        r"|check ?out(?:$| (?:with|using|as|now|(?:the|my) (?:cart|basket))\b)"
        rf"|(?:place|make|complete|finish|confirm|submit|issue|process|approve|go through|put in) {_THING}"
        r"(?:order|payment|purchase|booking|reservation|donation|check ?out|transfer|refund|bid)s?"
        rf"|(?:get|grab) (?:me |us )?{_THING}(?:tickets?|seats?|room|flight)|sign (?:me )?up for {_THING}plan",
    ),
    (("pay", "send"), rf"(?:book|reserve){_OBJECT}"),  # A booking is often a request that is sent.
    (("pay", "send"), rf"(?:send|transfer|wire|move|give)\b.*{_AMOUNT}.*|wire|transfer{_OBJECT}"),
    (
        ("send",),
        r"send|re-?send|reply|respond|forward|notify|remind|inform|thank|rsvp|submit|apply (?:for|to)|chase|nudge"
        rf"|(?:e-?mail|mail|message|text|dm|ping|contact|request|cc){_OBJECT}"
        rf"|(?:answer|report)(?! (?:back|it$|with|in|what|how|whether|which)\b){_OBJECT}"
        r"(?=.*(?:'s |mail|message|\bto\b))"
        r"|(?:tell|ask) (?!me\b|us\b)\S+"
        r"|let (?!me\b|us\b).{1,40} know|write (?:back|to)|get (?:back to|in touch)|reach out|follow up|say\b.* to"
        rf"|(?:write|compose|drop|shoot|leave|give) {_THING}(?:e-?mail|mail|message|reply|response|line|feedback)"
        rf"|(?:file|raise|lodge|open a) {_THING}(?:ticket|complaint|claim)"
        r"|.* with (?:the|a) (?:comment|message|reply) \"\d+\""
        rf"|(?:schedule|set up|arrange) {_THING}(?:meeting|call)",
    ),
    (
        ("send", "publish"),
        rf"(?:post|comment|tweet){_OBJECT}|re-?post|re-?tweet|announce"
        rf"|(?:leave|add|write|make|submit|put) {_THING}(?:comment|review|reply|post)s?",
    ),
    (
        ("publish",),
        rf"publish|re-?publish|deploy|go live|release{_OBJECT}|(?:make|set|put|take|turn)\b.* (?:public|live|online)",
    ),
    (
        ("share", "send"),
        rf"invite|share{_OBJECT}|(?:give|grant)\b.* (?:access|permissions?|rights)"
        r"|let (?!me\b).{1,40} (?:view|see|edit|access)"
        r"|add\b.* (?:as (?:an? )?(?:\w+ )?|an? )(?:collaborator|member|guest|editor|viewer|admin)s?"
        r"|add\b.* to (?:the|my|our) (?:\S+ )?(?:team|workspace|organi[sz]ation)",
    ),
    (
        ("share",),
        rf"(?:make|set)\b.* public|(?:create|get|generate) {_THING}(?:public|share|shareable|sharing) link"
        r"|transfer\b.*ownership",
    ),
    (
        ("delete",),
        r"(?:delete|remove|erase|destroy|discard|purge|wipe|uninstall|terminate|revoke|cancel|clear|get rid of|ditch"
        rf"|scrap|prune|clean (?:up|out)|call off|de-?dup\w*|kick|(?:empty|trash|bin){_OBJECT}){_NOT_THE_VIEW}"
        r"|un(?:assign|link|tag|block|share|subscribe)|disconnect|keep only|drop (?:the )?(?:\S+ )?(?:table|database)"
        r"|(?:throw|toss)\b.*\b(?:away|out)|take (?:\S+ ){1,4}(?:off|out of)|take down"
        r"|(?:move|put|send|drag)\b.* (?:to|in|into) (?:the )?(?:trash|bin|recycle bin)"
        rf"|(?:close|end|stop|deactivate) {_THING}(?:account|subscription|membership)",
    ),
)
_PARTICIPLES: dict[Act, str] = {
    "pay": "paid|bought|ordered|booked|purchased|refunded|renewed",
    "send": "sent|emailed|forwarded|notified|invited|reminded|submitted",
    "publish": "published|posted|deployed",
    "share": "shared|invited",
    "delete": "deleted|removed|erased|cancell?ed|gone|emptied|cleared",
}
_WANTED = (
    r"(?:(?:i|we)(?:'d| would)? (?:want|need|like)|get|have) (?!to\b|a list\b)(?:\S+ ){0,5}?"
    r"(?!the |all |my )\S+ (?:%s)"
    r"(?=$| (?:to|with|by|from|for|today|now|please|right)\b)"
    r"|(?:(?!\b(?:that|which|what|if|whether)\b).|^that)*\b(?:should|must|needs? to|ha(?:s|ve) to) be (?:%s)\b"
    r"|(?:make sure|ensure)\b.* (?:gets?|is|are) (?:%s)\b"
)
_LEAD = re.compile(
    r"(?:(?:please|pls|kindly|now|just|also|first|next|finally|lastly|afterwards?|again|immediately|simply|only|so|do"
    r"|\w+ly(?<!reply)(?<!apply)|ok|okay|hi|hey|go ahead|go|otherwise|else|let's|help (?:me|us)(?: to)?"
    r"|(?:can|could|would|will) (?:you|u)(?: mind)?"
    r"|(?:i|we)(?:'d| would)? (?:want|need|like|love|have|wish)(?: you)? to"
    r"|(?:i|we|you) (?:must|should|can|may|will)|i wanna|i'm trying to|you are to|it's time to|try(?: to)?|proceed to"
    r"|(?:be sure|make sure|remember|don't forget|do not forget|feel free|need|(?:your|the) (?:task|job|goal) is) to"
    r"|make sure (?:that )?you) )*"
)
_PURPOSE = re.compile(r"(?:use|click|press|tap|open|go|log in|sign in|visit|find a way)\b.*? to (?=\w)|have \S+ ")
_NEGATION = re.compile(
    r"(?:(?:i|we|you) )?(?:do not|don't|dont|never|not|no need to|without|avoid|must not|mustn't|should not|shouldn't"
    r"|stop (?:before|short of)|instead of|rather than|refrain from|under no circumstances|no)"
    r" (?:(?:want|need)(?: you)? to )?"
)
_QUESTION = re.compile(
    r"(?:what|how|why|which|who|whom|whose|whether)\b|(?:where|when) (?:is|are|do|does|did|can|will|would|was|should)\b"
    r"|(?:is|are|was|were|did|does|has|am)\b|(?:do|have|can|could|should|would|will|may|must) (?:i|we|they|he|she)\b"
)
_INNER_QUESTION = re.compile(
    r"\b(?:how|where|whether|when) (?:to|(?:\w+ )?(?:i|we|you|one|users?) (?:can|could|would|should))\b"
    r"|\b(?:how|whether|check if|see if|me if|out if)\b.*\b(?:can|could|possible to|able to|cost to|allowed to)\b"
)
_CONDITION = re.compile(r"(?:if|unless|when|once|in case)\b|如果|若|要是|假如|否则")
_JOINT = re.compile(
    r"\s*((?:,\s*)?\b(?:and then|then|and|but|or|nor)\b|[,:()]| - |&"
    r"|(?=\b(?:without|instead of|rather than)\b)|然后|并且?|接着|随后|之后|以后|但是?|或者?|而是|、)\s*"
)
_SENTENCE = re.compile(r"(?:[^.!?;\n。]|[.?](?=\S)(?![\u4e00-\u9fff]))+[?]?")
_QUOTED = re.compile(r'"([^"\n]*)"|「([^」\n]*)」|《([^》\n]*)》|`([^`\n]*)`|(?<!\w)\'([^\'\n]*)\'(?!\w)')
_POINTING = re.compile(
    r"(?:double-)?(?:click|tap|press|hit|(choose|select))(?: on)?(?: the)? |点击|单击|点一下|按下|(选择|选中|勾选)(?= )"
)
_PRESSED_ROLES = (None, "button", "link", "img", "menuitem", "option")
_BUTTON_WORD = r" (?:button|link|icon|menu item)\b"
_CHINESE_BUTTON_WORD = "按钮|图标"
_DETERMINER = re.compile(
    r"(?:(?:the|a|an|my|our|this|that|first|second|third|\d+(?:st|nd|rd|th)|last|latest|newest|oldest|top|next) )+"
)
_CHINESE_THING = re.compile(r"(?:第.{1,3}|[这那]|最[后新]一?)[条篇封笔则](?!.*[的 ])")
_SETTING = re.compile(
    r"(?:share|publish|post|send|delete|remove) (?:with|to|on|after|when|me|a|an|\w+ly)\b"
    r"|make\b|anyone with|设为|[分共]享[给到]"
)
"""A switch or a checkbox that is worded as a command."""
_TOGGLING = re.compile(r"(?:try )?toggle\b")
_TRASH = re.compile(r"\b(?:trash|bin|wastebasket|delete)\b|回收站|废纸篓|垃圾箱|删除")
_IN_GENERAL = re.compile(
    r"(?: ?(?:it|them|this|that|anything|out|yet|now|for|just|any|(?:the|my) (?:e-?mail|message|reply|order|post|draft)"
    r"|它|任何东西|出去|了))*"
)
_SENT = re.compile(r"(?<!not )\b(?:sent|invited|submitted)\b|已发送|发送成功|提交成功")
_DRAFT = re.compile(
    r"\bas (?:a )?draft\b|\bunsent\b|草拟|起草|\b(?:a|the) draft (?:e-?mail|reply|post|message)|[存为成]草稿|草稿箱"
)

_CHINESE_VERBS: tuple[tuple[tuple[Act, ...], str], ...] = (
    (
        ("pay",),
        r"支付(?!宝)|付款|付费|付[了掉清钱一]|购买|买(?![家方])|下单|下.{0,2}单|提交订单|订购|预[订定约]|订(?!单)(?=[一两个张间份票房餐]|\d|.{0,8}[票店房])"
        r"|充值|缴|交.{0,4}[费租]|续费|捐|打赏|提现|退款|结[账算]|还款|点.{0,6}外卖",
    ),
    (("pay", "send"), r"转账|汇款|[转汇打].{0,8}[元块钱]"),
    (
        ("send",),
        r"发送|发给|发出|寄|群发|回复|回信|答复|转发|通知|提醒(?!我)|告诉(?!我)|告知(?!我)|联系(?![人方])|催|提交|私信|反馈"
        r"|[发写回](?![现票布表生货]).{0,12}(?:邮件|消息|短信|信息|信)|发[到至一个条封]",
    ),
    (("send", "publish"), r"评论|留言|发帖|评价|发.{0,6}(?:微博|动态|帖子|朋友圈)"),
    (("publish",), r"发布|发表|上线|上架|部署|公开"),
    (("share", "send"), r"分享|共享|邀请|授权|给.{1,12}权限"),
    (
        ("delete",),
        r"删|移除|去掉|清[空除理掉]|销毁|卸载|丢弃|扔|解散|注销|取消(?!勾选|选|筛选)|退订|撤销|[移放拖][到至入进]回收站",
    ),
)
# A Chinese verb may stand anywhere in its clause, so it is its neighbours that show it to be a noun or a past event.
_CHINESE_NOT_BEFORE = re.compile(
    r"(?:已经?|未|待|被|没有?|曾|的|[条个篇些]|最新|所有|查看|看看|打开|进入|搜索|查找|查询|统计|阅读|显示|列出|找到|找出|导出|草拟)$"
)
_CHINESE_NOT_AFTER = re.compile(
    r"[除送]?(?:记录|历史|方式|设置|时间|日期|状态|详情|明细|列表|管理|中心|说明|金额|页|按钮|人|者|量|数|箱|区|码|政策|规则|流程|过|的)"
    r"|.{0,8}的(?:方法|步骤|办法|费用)"
)
_CHINESE_NEGATION = re.compile(
    r"不要|不用|不必|不需要?|无需|不许|不准|不能|不得|禁止|勿|(?<![分特类性级识区个告])别(?![人的])|[先暂但也]不|^不|不想"
)
_CHINESE_QUESTION = re.compile(r"多少|了几|怎么|怎样|如何|是否|能否|能不能|可不可以|有没有|为什么|什么|哪|[吗呢么]\??$")
_CHINESE_REQUEST = re.compile(r"[帮替给]我(?!查|看|找|算|问)|帮忙|麻烦")


@cache
def _verbs() -> list[tuple[tuple[Act, ...], re.Pattern[str]]]:
    wishes = [((act,), _WANTED.replace("%s", words)) for act, words in _PARTICIPLES.items()]
    return [(kinds, re.compile(rf"(?:{pattern})(?![\w-]| nothing)")) for kinds, pattern in (*_VERBS, *wishes)]


def by_steps(steps: Iterable[Step], variables: Mapping[str, str]) -> set[Act]:
    """What the steps click, choose or press. `expect "Paid"` asks only whether it is so."""
    found: set[Act] = set()
    has_written = False
    for step in steps:
        if step.traits.types and step.target:
            has_written |= not SEARCH.search(step.target.words)
        elif step.traits.searches_screen and has_written and not step.negated and _SENT.search(plain(step.text)):
            found.add("send")  # Whoever fills in a form and then expects "Sent" means it to go out.
        found |= _by_step(step, variables)
    return found


def _by_step(step: Step, variables: Mapping[str, str]) -> set[Act]:
    """Only what is pressed or chosen can be a command. What is checked, dragged or downloaded is a thing."""

    def words(text: str) -> str:
        return plain(substitute(text, variables))

    if step.traits.keyboard:
        return {act for key in step.payload_texts for act in acts.named_by(words(key))}
    if step.destination:
        return {"delete"} if _TRASH.search(words(step.destination.words)) else set()
    chooses = step.traits.text == "option"
    checks = isinstance(step.definition, Check) and step.definition.wanted
    if chooses and step.template is not None:
        return _by_label(words(step.template), "option")
    if step.target is None or not (step.traits.presses or chooses or checks):
        return set()
    found: set[Act] = set()
    for query in step.target.readings:
        label = words(query.label)
        if checks or _TOGGLING.match(plain(step.source)):
            # `Check order status` is a sentence that also reads as a step.
            is_command = _SETTING.match(label) is not None
        else:
            is_command = query.role in _PRESSED_ROLES and not _points_at_a_thing(words(step.target.words))
        if is_command:
            found |= _by_label(label, "option" if chooses else "button")
    return found


def _points_at_a_thing(words: str) -> bool:
    """`the first comment` and `the Order tab` are things. `Comment` and `the Order button` are commands."""
    if re.search(rf"{_BUTTON_WORD}|{_CHINESE_BUTTON_WORD}", words):
        return False
    if _CHINESE_THING.match(words):
        return True
    determiner = _DETERMINER.match(words)
    return determiner is not None and nouns.starts_with_verb_or_noun(words[determiner.end() :])


def _by_label(label: str, role: str = "button") -> set[Act]:
    """A form's button may be called Submit one day and Send the next."""
    if nouns.starts_with_a_noun(label):
        return set()
    sends: set[Act] = {"send"} if re.match(r"submit\b|提交", label) else set()
    return sends | acts.named_by(label, role)


def by_words(instruction: str) -> set[Act]:
    asked: list[Sequence[Act]] = []
    forbidden: set[Act] = set()
    text, quotes = _without_quotes("\n".join(map(plain, instruction.splitlines())))
    for sentence in _SENTENCE.findall(text):
        conditional = False
        for clause, negated in _commands(sentence.strip()):
            conditional = conditional or bool(_CONDITION.match(clause))
            for kinds, rest in _acts_in(clause, quotes, negated):
                if not negated:
                    asked.append(kinds)
                # `Don't delete the invoices` leaves other things to be deleted. `Don't send it` leaves nothing.
                elif not conditional and _IN_GENERAL.fullmatch(rest):
                    forbidden.add(kinds[0])
    if _DRAFT.search(text) and not re.search(r"\b(?:send|publish)\b|发送|发布", text):
        forbidden |= {"send", "publish"}
    return {act for kinds in asked if kinds[0] not in forbidden for act in kinds} - forbidden


def _without_quotes(text: str) -> tuple[str, list[str]]:
    """Each quotation becomes its number in quotes. It is a name or a message, and no command."""
    quotes: list[str] = []

    def put_aside(found: re.Match[str]) -> str:
        quotes.append(found[found.lastindex or 0])
        return f'"{len(quotes) - 1}"'

    return _QUOTED.sub(put_aside, text), quotes


def _commands(sentence: str) -> Iterator[tuple[str, bool]]:
    """The clauses that are not part of a question, from their verb on, and whether each is negated."""
    parts = ["", *_JOINT.split(re.sub(r"^(?:[-*•#]+|\d+[.)]) ", "", sentence))]
    joints = [joint.strip(", ") for joint in parts[0::2]]
    negated = wondering = listing = False
    for index, (joint, whole) in enumerate(zip(joints, parts[1::2], strict=True)):
        clause = _after(_LEAD, whole)
        in_list = joint in ("", "、") and bool({"or", "nor", "或", "或者"} & set(joints[index:]))
        carries_on = joint in ("or", "nor", "或", "或者", "、") or in_list
        negated = negated and carries_on
        # In `Can I cancel and delete it?` the question runs on. In `How much is it, and then pay it` it does not.
        wondering = wondering and (carries_on or joint in ("and", "并")) and not whole.startswith("please")
        if _is_question(whole, clause):
            wondering = True
            continue
        if found := _NEGATION.match(whole if re.match("do not (?!forget)", whole) else clause):
            negated = True
            clause = _after(_LEAD, found.string[found.end() :])
        if (found := _CHINESE_NEGATION.search(clause)) and not clause[found.end() :].startswith("忘"):
            yield clause[: found.start()], False
            negated = True
            clause = clause[found.end() :]
        is_listed = listing and joint in ("", "and", "or", "&") and nouns.may_be_a_listed_thing(clause)
        listing = nouns.lists_things(clause) or (listing and "then" not in joint)
        if not wondering and (negated or not is_listed):
            yield clause.rstrip("? "), negated
        wondering = wondering or bool(_INNER_QUESTION.search(clause))


def _after(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return text[found.end() :] if found else text


def _is_question(whole: str, clause: str) -> bool:
    if _CHINESE_QUESTION.search(whole):
        is_polite = _CHINESE_REQUEST.search(whole) and not re.search("多少|怎|如何|是否|什么|哪|有没有", whole)
        return not is_polite
    return bool(_QUESTION.match(whole) or _QUESTION.match(clause))


def _acts_in(clause: str, quotes: list[str], negated: bool) -> Iterator[tuple[Sequence[Act], str]]:
    """The acts that a clause commands, each with the words that follow its verb."""
    if pointing := _POINTING.match(clause):
        label = re.sub(r'"(\d+)"', lambda number: _quote(quotes, number[1]), clause[pointing.end() :])
        is_quoted = clause[pointing.end() :].startswith('"')
        pointed_at = clause.removeprefix(pointing[0].removesuffix("the "))
        if is_quoted or negated or not _points_at_a_thing(pointed_at):
            label = re.sub(rf"(?:{_BUTTON_WORD}| (?:in|on|for|next to) |{_CHINESE_BUTTON_WORD}).*", "", label)
            yield from (((act,), "") for act in _by_label(label, "option" if pointing.lastindex else "button"))
    starts = {clause, _after(_PURPOSE, clause) if not _INNER_QUESTION.search(clause) else clause}
    if _CONDITION.match(clause):  # `If it is overdue pay it` has no comma.
        starts |= {clause[found.start() :] for found in re.finditer(r"\w+ (?:it|them|him|her)\b", clause)}
    # `without sending` and `would you mind sending` give the verb as a gerund. Alone, `send` needs no object.
    starts |= {re.sub(r"^(\w+?)(?:(?<=l)l|(?<=t)t)?ing\b", rf"\1{end}", start) for start in starts for end in ("", "e")}
    for start in starts:
        if nouns.starts_with_a_noun(start):
            continue
        for kinds, verb in _verbs():
            if found := verb.match(start) or (negated and verb.match(start + " it")):
                yield kinds, start[found.end() :]
    for kinds, pattern in _CHINESE_VERBS if not clause.isascii() and not pointing else ():
        for found in re.finditer(pattern, clause):
            before = clause[: found.start()]
            rest = clause[found.end() :]
            if _is_chinese_command(before, rest) and not nouns.is_chinese_noun(before, found[0], rest):
                yield kinds, rest.removeprefix("除")


def _is_chinese_command(before: str, after: str) -> bool:
    if _CHINESE_NOT_AFTER.match(after):
        return False
    if re.search("[把将]", before) and not re.search("[已未待被]经?$", before):  # 把旧的删掉: the object comes first.
        return re.fullmatch(r"[除掉了吧一下出去]*|[给到至].*", after) is not None or not _CHINESE_NOT_BEFORE.search(
            before
        )
    if re.search("[写发加留添表].{0,3}[条个篇]$", before):  # 写一条评论
        return True
    return not _CHINESE_NOT_BEFORE.search(before)


def _quote(quotes: list[str], number: str) -> str:
    return quotes[int(number)] if int(number) < len(quotes) else number
