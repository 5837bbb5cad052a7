"""For each language, what a `<name>` in a form stands for. A verb keeps the words that only it uses to itself."""

ENGLISH = {
    "place": "{target} [at {at:point}] | at {at:point}",
    "expect": "(expect|verify|assert|ensure|make sure|wait for|wait until) [that|to see] | check that",
    "is": "(is|are|to be|equals|to equal|=) [negated: not]",
    "has": "[(negated: does not|doesn't|not to|to not) | to] <contains>",
    "contains": "has|have|contain|contains|show|shows|include|includes|say|says",
    "subject": "[the] (text|message) (target: {_:quoted} [{_}]) | {target}",
    "read": "read|extract",
    "as": "as",
    "turn": "turn|switch|toggle",
}

CHINESE = {
    "place": ENGLISH["place"],
    "expect": "(期望|期待|预期|等待|验证|断言|确认|检查|应该|应)[看到|出现|显示]",
    "in": "(在|从|向|往) {target} [(中|里|内)[面]] [,]",
    "read": "读取",
    "as": "作为|存为|为|到",
}

# Chinese has no spaces, so a word may be found where it is only the start of a longer one.
LONGER_WORDS = {"输入": ("输入框", "输入栏")}
