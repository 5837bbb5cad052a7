"""The forms of a step, in English and Chinese. The first that matches wins.

A form's named groups fill the step: `target`, `destination`, `text`, `items`, `name`, `state`, `keys` and `no`.
Forms are regular expressions with two shorthands: `<name>` stands for an entry of `_PARTS`, and `~` for a space
that may be left out beside Chinese or a quote. Before a step is matched, the lexer has made each quoted text one token.
"""

import re

from tandem_steps.lexer import ATOM, QUOTED

STATES = {
    "checked": "checked|ticked|on|已勾选|已选中",
    "unchecked": "unchecked|unticked|off|未勾选|未选中",
    "enabled": "enabled|可用",
    "disabled": "disabled|不可用|已禁用",
    "selected": "selected",
    "focused": "focused",
    "expanded": "expanded",
    "collapsed": "collapsed",
    "empty": "empty|blank|为空",
    "visible": "visible|shown|displayed|present|appears?|exists?|可见|出现",
    "hidden": "hidden|gone|absent|disappears?|消失|不可见",
}
DIRECTIONS = {"上": "up", "下": "down", "左": "left", "右": "right", "顶部": "top", "底部": "bottom", "end": "bottom"}

_VALUE = rf"(?:{QUOTED}|{ATOM})"
_PARTS = {
    "<target>": r"(?P<target>.+?)",
    "<quoted>": rf"(?P<text>{_VALUE})",
    "<text>": r"(?P<text>.+?)",
    "<items>": rf"(?P<items>{_VALUE}(?:(?:, ?|,? and | ?[、和] ?| ){_VALUE})*)",
    "<name>": rf"(?P<name>[\w-]+|{_VALUE})",
    "<subject>": r"(?:(?:the )?(?:text|message) (?=\x00))?<target>",
    "<state>": rf"(?P<state>{'|'.join(STATES.values())})",
    "<type>": r"(?:type|enter|input|write|fill in|fill|put)",
    "<select>": r"(?:select|choose|pick)",
    "<expect>": r"(?:expect|verify|assert|ensure|wait for|wait until|check(?= that )|make sure)(?: that| to see)?",
    "<has>": r"(?:(?P<no>does not|doesn['’]t|not to|to not) |to )?(?:has|have|contains?|shows?|includes?|says?)",
    "<is>": r"(?:is|are|to be|equals|to equal|=)(?P<no> not)?",
    "<page>": r"(?:the )?(?:page (?P<page>title|url|address)|(?P<url>url))",
    "<dialog>": r"(?:the )?(?:dialog|alert|confirm|confirmation|prompt)(?: dialog)?",
    "<输入>": r"(?:输入(?![框栏])|填写|填入|键入)",
    "<点击>": r"(?:点击|单击|点按|点一下|点 )",
    "<在>": r"[在从向往]~<target>~(?:[中里内]面?)?,?~",
    "<期望>": r"(?:期望|期待|预期|等待|验证|断言|确认|检查|应该?)(?:看到|出现|显示)?",
}
_FORMS = [
    ("back", r"(?:go |navigate )?back|返回(?:上一页)?|后退"),
    ("forward", r"(?:go )?forward|前进"),
    ("reload", r"(?:reload|refresh)(?: (?:the )?page)?|刷新(?:页面)?"),
    ("close_tab", r"close (?:the |this )?(?:tab|window)|关闭(?:标签页|窗口)"),
    ("switch_tab", r"(?:switch|go) to (?:the )?(?:tab|window) <target>"),
    ("switch_tab", r"switch to <target> (?:tab|window)"),
    ("switch_tab", r"切换到~(?:标签页?|窗口)~<target>"),
    (
        "open",
        r"(?:open|go to|goto|visit|navigate to|browse to|launch|打开|访问)~(?P<text>\S+)(?P<apart> in a new tab)?",
    ),
    ("open", r"(?P<apart>在新标签页中?)打开~(?P<text>\S+)"),
    ("click", r"open (?P<target>.+ (?:tab|menu|drop-?down))"),
    ("accept", r"(?:accept|confirm) <dialog>"),
    ("dismiss", r"(?:dismiss|cancel) <dialog>"),
    ("run", r"(?:run|execute|运行|执行)~<quoted>(?:~(?:as|存为|为)~<name>)?"),
    ("wait", r"(?:wait|sleep|pause|等待)(?: for)?~(?P<text>\d{1,4}(?:\.\d+)?)~(?:s|secs?|seconds?|秒钟?)?"),
    ("expect_file", r"(?:<expect> (?:the )?file|<期望>~文件)~(?P<text>\S+)(?: exists| to exist|~存在)?"),
    ("expect_text", r"<expect> (?:(?P<no>no|not|not to see) )?(?:the )?(?:text )?<quoted>"),
    ("expect_text", r"<expect> (?:the )?page <has> <quoted>"),
    ("expect_text", r"<期望>~(?P<no>没有|不出现|不显示|不存在|看不到|不包含|无)?~<quoted>"),
    ("expect_value", r"<expect> <page> <has> <quoted>"),
    ("expect_equal", r"<expect> <page> <is> <quoted>"),
    ("expect_state", r"<expect> <subject> (?:<is>|to) <state>"),
    ("expect_state", r"<expect> <subject> (?P<state>appears|disappears|exists)"),
    ("expect_value", r"<expect> <target> <has>(?: (?:the )?(?:text|value))? <quoted>"),
    ("expect_equal", r"<expect> <target> <is> <quoted>"),
    ("expect_value", r"<expect> (?:(?P<no>no) )?<quoted> in <target>"),
    ("expect_absent", r"<expect> (?:no|not) <target>"),
    ("expect_value", r"<expect> <target> <has> (?P<text>[^ ]*\d[^ ]*)"),
    ("expect_words", r"<expect> <target>"),
    ("expect_value", r"<期望>~<target>~(?P<no>不|没)?(?:包含|含有|有|显示)~<quoted>"),
    ("expect_equal", r"<期望>~<target>~(?P<no>不)?(?:为|是|等于)~<quoted>"),
    ("expect_state", r"<期望>~<target>~<state>"),
    ("read_table", r"(?:read|extract) (?:the )?table(?: <target>)? as <name>"),
    ("read_table", r"(?:read|extract) (?P<target>.+ table) as <name>"),
    ("read_table", r"读取~表格~(?:<target>~)??(?:作为|存为|为|到)~<name>"),
    ("read", r"(?:read|extract) <target> as <name>"),
    ("read", r"读取~<target>~(?:作为|存为|为|到)~<name>"),
    ("clear", r"(?:clear |清空~)<target>"),
    ("type", r"<type>~<quoted>(?:~(?:into|in|to|on|as|for) <target>)?"),
    ("type", r"(?:fill in|fill out|fill|set|change) <target> (?:with|to|as) <quoted>"),
    ("type", r"(?:in|into) <target>,? <type> <quoted>"),
    ("type", r"(?:type|enter|input|write) <text> into <target>"),
    ("type", r"(?:fill in|fill out|fill) <target> with <text>"),
    ("type", r"set <target> to (?P<text>(?:(?! to ).)+)"),
    ("type", r"<type> (?:in |into )?<target>:? <quoted>"),
    ("type", r"<在><输入>:?~<quoted>"),
    ("type", r"<在><输入>:?~<text>"),
    ("type", r"<输入>~<quoted>(?:~[到至]~<target>~[中里]?)?"),
    ("type", r"[将把]~<quoted>~<输入>~[到至]?~<target>~[中里]?"),
    ("type", r"(?:<输入>|设置)~<target>~(?:为|:)?~<quoted>"),
    ("type", r"[将把]~<target>~(?:设置|设|修改|改|填写)[为成]~<text>"),
    ("select", r"<select> (?:the )?(?:option )?<items> (?:option )?(?:in|from|for|as|on|under) <target>"),
    ("select", r"<select> (?P<text>.+) (?:in|from) <target>"),
    ("select", r"<在>选择~<text>"),
    ("select", r"选择~<quoted>~(?:在|于|作为)~<target>~[中里]?"),
    ("select", r"(?:<select> |选择~)<target>"),
    ("uncheck", r"(?:(?:un-?check|un-?tick|(?:turn|switch|toggle) off|disable) |(?:取消勾选|取消选中)~)<target>"),
    ("check", r"(?:(?:check|tick|(?:turn|switch|toggle) on|enable) |(?:勾选|选中)~)<target>"),
    ("uncheck", r"(?:turn|switch|toggle) <target> off"),
    ("check", r"(?:turn|switch|toggle) <target> on"),
    ("double_click", r"(?:double[-‐‑– ]?click(?: on)? |双击~)<target>"),
    ("right_click", r"(?:right[-‐‑– ]?click(?: on)? |(?:右键点击|右键单击|右击|右键)~)<target>"),
    ("click", r"(?P<held>(?:(?:ctrl|control|shift|alt|cmd|meta)[-+ ])*)(?:click|tap|toggle)(?: on|:)? <target>"),
    ("click", r"<点击>:?~<target>"),
    ("click", r"在~(?P<context>.+?)~[中里内上]?,?~<点击>~<target>"),
    ("hover", r"(?:hover(?: over| on)? |mouse over |(?:鼠标)?悬停[在到于]?~)<target>(?:~上方?)?"),
    ("press", r"(?:press |hit |按下?~)(?P<keys>.+?)(?: (?:in|on) <target>)?"),
    ("scroll", r"scroll (?P<way>up|down|left|right)(?: (?:in|on|inside|within) <target>)?"),
    ("scroll", r"scroll (?:up |down )?to (?:the )?(?P<way>top|bottom|end)(?: of the page| (?:in|of) <target>)?"),
    ("scroll", r"scroll <target> (?:to the )?(?P<way>up|down|left|right|top|bottom)"),
    ("scroll", r"(?:<在>)?(?:[向往]|滚动到~)(?P<way>[上下左右]|顶部|底部)(?:滚动)?"),
    ("hover", r"(?:scroll (?:up |down )?to |滚动到~)<target>"),
    ("drag", r"drag <target> by (?P<by>-?\d{1,5}, ?-?\d{1,5})(?: ?px| pixels)?"),
    ("drag", r"drag <target> (?:to|onto|into) (?P<destination>.+)"),
    ("drag", r"(?:拖动|拖拽|[将把])~<target>~(?:拖动?|拖拽)?[到至]~(?P<destination>.+)"),
    ("upload", r"(?:upload|attach|上传)~<items>~(?:(?:to|into|in|as|with) |[到至]~)<target>"),
    ("upload", r"(?:upload|attach) (?P<items>\S+) (?:to|into) <target>"),
    ("download", r"(?:download |下载~)<target>~(?: to| as|[到至为])~(?P<items>" + _VALUE + r"|\S*\w\.\w+)"),
    ("download", r"(?:download |下载~)<target>"),
]


_PART = re.compile(r"(?<!\?P)<\w+>")
_OPTIONAL_SPACE = r"(?: |(?<![A-Za-z0-9])|(?![A-Za-z0-9])|(?<=\d)(?=[a-z]))"


def _compile(form: str) -> re.Pattern[str]:
    while _PART.search(form):
        form = _PART.sub(lambda found: _PARTS[found[0]], form)
    return re.compile(form.replace("~", _OPTIONAL_SPACE), re.IGNORECASE)


FORMS = [(verb, _compile(form)) for verb, form in _FORMS]

USAGE = {
    "open": "open https://example.org (or a quoted path)",
    "click": "click Save",
    "double-click": "double-click report.txt",
    "right-click": "right-click report.txt",
    "hover": "hover Products",
    "type": 'type "Ada" into Full name',
    "fill": 'fill Full name with "Ada"',
    "enter": 'enter "Ada" into Full name',
    "select": 'select "Team" in Plan',
    "check": "check Terms",
    "uncheck": "uncheck Terms",
    "press": "press ctrl+s",
    "scroll": "scroll down, or scroll down in Results",
    "drag": "drag Task to Done",
    "upload": 'upload "a.pdf" to Attachment',
    "download": 'download Export to "out.csv"',
    "expect": 'expect "Saved"',
    "read": "read Total as total",
    "run": 'run "ls ~/Documents"',
    "switch": "switch to tab Invoice",
    "wait": 'wait for "Saved", or wait 2 seconds',
}
