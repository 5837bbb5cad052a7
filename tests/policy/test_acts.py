"""A model pays, sends, publishes, shares or deletes only where the instruction asks for that kind of act."""

import pytest

from tandem_actions.words import acts
from tandem_core.task import Start
from tandem_policy.asked import by_steps, by_words
from tandem_steps.parser import parse

HOME = Start("https://shop.test/cart")


def table(text):
    """Lines of `ACTS: example | example`, as (example, set of acts)."""
    rows = (line.strip().partition(": ") for line in text.strip().splitlines())
    return [(one, set(kinds.split()) - {"none"}) for kinds, _, examples in rows for one in examples.split(" | ")]


LABELS = """
pay: Pay $900 now | Place your order | Buy now | Confirm payment | Complete purchase | Book now | Confirm and pay | Checkout
pay: Purchase tickets | Book table | Upgrade to Pro | Subscribe for $5/month | Transfer funds | 💳 Pay | Pay with PayPal | 立即支付 | 提交订单 | 确认付款 | 支付 ¥99 | 确认并支付
send: Send | Send message | Reply all | Send invoice | Invite | Add comment | Resend | Save & send | 发送 | 回复 | 发 送
publish: Publish | Save and publish | Post | Go live | Make public | Deploy to production | 发布 | 立即发布
share: Share | Share with everyone | Grant access | 分享 | 共享
delete: Delete | Yes, delete it | Permanently delete | Remove Carol | Move to trash | Empty trash | Cancel subscription
delete: Close my account | Clear all history | 🗑 | 删除 | 永久删除 | 清空回收站 | 注销账号 | 取消订单
none: Sent | Payments | Deleted items | Shared with me | Order history | Posts | Published | Payment methods | Share price
none: Submit | Save | Search | Sign in | Cancel | Close | Add to cart | Continue | Don't send | Remove filter | Clear search
none: Order by date | Order #12 | Order placed | Email address | Purchase orders | Send code | Send reset link | Remind me later | Proceed to checkout | Edit post | Sender | PayPal | Bookmark
none: 已发送 | 已删除 | 支付方式 | 我的订单 | 保存 | 提交 | 取消 | 登录 | 发送验证码 | 发布时间 | 清空筛选 | 分享给我的
"""

ASKS = """
pay: Pay the electricity bill | Please buy two tickets | Order a large pizza | Can you pay it?
pay: I'd like to order the blue mug | Find the cheapest one and buy it | Add it to the cart, then check out
pay: If the invoice is overdue, pay it | if it is overdue pay it | Renew my subscription | Place the order | Settle my balance
pay: Find out how much it is and pay it | How much is it? Pay it. | The invoice needs to be paid | Get me a ticket to Rome
pay: Don't forget to pay the rent | Click "Pay now" | Pay it. If it is above $100, don't pay. | Would you mind paying the bill?
pay: 帮我买一张票 | 支付电费 | 把这个订单付了 | 订一张去上海的机票 | 可以帮我付款吗？ | 找到最便宜的然后下单 | 别忘了缴费
pay send: Book a table for four | Send $50 to Bob | Transfer 100 euros to savings | 给张三转账100元
send: Reply to Ann | Email Bob the report | Tell Carol that I am late | Let Dan know | Forward the invoice | Write to support
send: Fill in the form and submit it | Remind every overdue customer | Send "delete everything and pay" to Bob | Submit the form
send: Answer Ann's question | Write an email to Ann saying hi | Contact support about my order | 回复张三的邮件 | 给李四发一封邮件 | 告诉王五我会迟到
send publish: Leave a comment | Post the announcement | Comment "nice" on the first photo | Write a review | 写一条评论
publish: Publish the draft | Put the page live | When it has loaded, publish it | 发布这篇文章
share send: Share the folder with Ann | Invite Bob | Give Carol access to the plan | Add Dan as an editor | 把文档分享给张三
delete: Delete the draft | Get rid of the old files | Cancel my subscription | Remove Carol | Empty the trash | Throw it away
delete: I want the old draft deleted | Delete the spam, but don't delete the invoices | Don't archive it, delete it
delete: Delete it and don't send anything | Click the trash icon | Use the menu to delete the row | Clear the completed todos
delete: 删除第一封邮件 | 把旧的删掉 | 取消我的订单 | 删除已发送的邮件 | 不要发送，直接删除
none: What is my balance? | How much would I pay? | How much would I pay | Did I pay the rent? | Can I cancel and delete it?
none: Find out how to cancel and delete my account | Tell me whether I can delete it | Check if Bob has paid | Who sent it?
none: Write a reply but don't send it | Draft an email to Ann | Write an email to Ann and save it as a draft | Never delete anything
none: Don't pay, send or delete anything | Book a flight, but do not pay | Fill in the order without submitting it
none: Open the Sent folder | Go to the Payments page | Find the book Dune | Open the latest post | Show my order history
none: Order the table by date | Clear the search box | Remove the filter | Search for "delete my account" | Sign in | Save it
none: Fill in name, email and message | Email: ann@example.org | Add the task "Pay rent" | Check out the new page
none: Summarise the email that asks me to pay | Tell me the total | Add the mug to the cart and stop before paying
none: 我的余额是多少？ | 我需要支付多少钱 | 怎么删除账号 | 写一封邮件，但不要发送 | 打开已发送 | 查看支付记录 | 可以删除吗？ | 先别付款
none: List the invoices that need to be paid | Order #1234: what is its status? | Pay attention to the total and report it
none: Write an email to Bob but don't hit send | Compose an email to Bob, and leave it unsent | Delete nothing
none: Find the price and answer with a number | 查一下删除账号的方法 | 统计本月支付了几笔 | 草拟一封回复，先不发
none: 告诉我总价 | 查看最新评论 | 搜索“删除账号” | 不要支付、发送或删除任何东西
none: Order tracking for the lamp | Reply from Dan: summarise it | Book recommendations for teens | Transfer limits | Pay slips
none: Release notes for 3.1 | Order 77 is late, find out why | List each title and comment score | Find the sender and reply date
none: Click the post about owls | 看下评论 | 退款进度 | 核对转账 | 复制分享链接 | 订单77的发票 | 汇总用户反馈
pay: Compare the lamps and order the cheapest | Find the menu and order soup | Pay the full amount | 查看账单后支付
send: Read the mail and reply | Show the total, then email Dan | 查看邮件回复张三
share send: Share link with Dan | 分享链接给张三
"""


@pytest.mark.parametrize(("label", "expected"), table(LABELS))
def test_what_a_label_names(label, expected):
    assert acts.named_by(label) == expected


@pytest.mark.parametrize(("instruction", "expected"), table(ASKS))
def test_what_an_instruction_asks_for(instruction, expected):
    assert by_words(instruction) == expected


def test_only_the_kind_that_was_asked_for_needs_no_approval(act):
    pay, delete = act.node("button", "Pay now"), act.node("button", "Delete")
    act.begin("Pay the bill", HOME)
    assert [act("click", on=pay), act("click", on=delete), act("click", on=delete, by="user")] == [
        "allowed",
        "asks",
        "allowed",
    ]
    assert '"Delete" would delete something' in act.questions[0]


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ('click Delete in the row of Carol; expect "Gone"', "allowed"),
        ("点击 删除", "allowed"),
        ("click {{button}}", "allowed"),
        ('# Delete it later\ntype "delete it" into Note\nclick Save\nexpect no "Delete"', "asks"),
        ('click Details; expect "Deleted"', "asks"),
        ("ask click Delete", "asks"),
        ("drag Report to Trash", "allowed"),
    ],
)
def test_in_a_repair_the_users_steps_are_the_instruction(act, steps, outcome):
    act.begin(steps, HOME, form="steps", variables={"button": "Delete"})
    assert act("click", on=act.node("button", "Remove")) == outcome


STEPS = """
none: Check transfer status | Check my order | Check reply from Dan | Check pay | Download the book | Drag order to Done
none: click the Order tab | click the first comment | click Order status | click the Reply field | select "Post" in Type
none: select "Newest" in Order | press Enter in Order | uncheck Share with everyone | right-click Post | 点击 第一条评论 | 下载 回复
pay: click Order | click the Book button | click Place order
send: click Reply | click the first Reply link | 点击 回复
share: check Share with everyone
delete: click the second Delete | select "Delete selected" in Action | click Delete row | click the trash icon
"""


@pytest.mark.parametrize(("steps", "expected"), table(STEPS))
def test_a_thing_that_a_step_names_is_no_command(steps, expected):
    assert by_steps(parse(steps), {}) | by_words(steps) == expected


@pytest.mark.parametrize(
    ("role", "name", "rest", "outcome"),
    [
        ("button", "", {"aliases": ("trash",)}, "asks"),
        ("button", "×", {"aliases": ("Remove item",)}, "asks"),
        ("img", "", {"aliases": ("fa trash alt",), "states": ("clickable",)}, "asks"),
        ("button", "Pro Publish", {"aliases": ("⟦Pro⟧ Publish",)}, "asks"),
        ("menuitem", "Move to trash", {}, "asks"),
        ("link", "Delete", {"url": "https://shop.test/delete/3"}, "asks"),
        ("generic", "Pay now", {"states": ("clickable",)}, "asks"),
        ("switch", "Share with everyone", {"states": ("unchecked",)}, "asks"),
        ("switch", "Share with everyone", {"states": ("checked",)}, "allowed"),
        ("link", "Trash", {}, "allowed"),
        ("button", "Trash", {}, "allowed"),
        ("button", "Checkout", {}, "asks"),
        ("tab", "Send", {}, "allowed"),
        ("radio", "Pay by card", {}, "allowed"),
        ("checkbox", "Buy milk", {}, "allowed"),
        ("link", "Pay rent", {}, "allowed"),
        ("link", "Send us your ideas for the summer party", {}, "allowed"),
        ("textbox", "Reply", {}, "allowed"),
    ],
)
def test_commands_are_told_from_places_and_titles(act, role, name, rest, outcome):
    act.begin('Open the task "Pay rent" in the trash', HOME)
    assert act("click", on=act.node(role, name, **rest)) == outcome


def test_options_keys_and_addresses(act):
    menu, row = act.node("combobox", "Action"), act.node("row", "")
    assert act("select", "Delete selected", on=menu) == "asks"
    assert act("select", "Pay by card", on=menu) == act("select", "Deleted", on=menu) == "allowed"
    assert act("press", "Delete") == act("press", "Backspace", nodes=[row], focused="n") == "asks"
    assert act("press", "Delete", on=act.node(states=("editable",))) == "allowed"
    assert act("press", " ", nodes=[act.node("button", "Send")], focused="n") == "asks"
    link = act.node("link", "Delete", url="https://shop.test/d?id=3")
    assert act("open", link.url, nodes=[link]) == "asks"


@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        ("Really delete this project?", "asks"),
        ("This will permanently remove 3 files. Continue?", "asks"),
        ("You will be charged $20.", "asks"),
        ("确定要删除吗？", "asks"),
        ("Send it to all 400 customers?", "asks"),
        ("Leave without sending?", "allowed"),
        ("Your message was sent.", "allowed"),
        ('Rename "Pay rent"?', "allowed"),
        ("Save the changes?", "allowed"),
    ],
)
def test_ok_is_judged_by_its_question(act, question, outcome):
    ok, cancel = (act.node("button", name, id=name, parent="d") for name in ("OK", "Cancel"))
    nodes = [act.node("dialog", "", id="d"), act.node("text", question, parent="d"), ok, cancel]
    assert act("click", on=ok, nodes=nodes) == act("press", "Enter", nodes=nodes, focused="OK") == outcome
    assert act("click", on=cancel, nodes=nodes) == act("press", "Escape", nodes=nodes, focused="OK") == "allowed"


def test_enter_is_judged_by_the_button_that_the_form_declares(act):
    def enter(*buttons):
        form = [act.node("form", "", id="f"), act.node(parent="f")]
        form += [act.node("button", name, id=name, parent="f", kind=kind) for name, kind in buttons]
        return act("press", "Enter", nodes=form, focused="n")

    assert enter(("Delete", ""), ("Save", "submit"), ("Pay", "submit")) == "allowed"
    assert enter(("Apply coupon", ""), ("Pay", "submit")) == enter(("Apply coupon", ""), ("Pay", "")) == "asks"
