"""One step's words against the labels of a screen."""

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.plan import Phrase, Query
from tandem_core.stages import RankRequest
from tandem_core.testing import check_contract

BYSTANDERS = ("link:Home", "link:Careers", "Print")

SAME = """
Sumbit = Submit; Setings = Settings; Creat acount = Create account; Notifcations = Notifications
Order = link:Orders; Categories = link:Category; spellcheck = Spell check; dial pad = Dialpad
Inbox = link:Inbox (3); Email = textbox:Email *; Yearly = checkbox:Yearly – $96 (save 20%); Attachment = Attachment(s)
Terms = checkbox:I accept the Terms; newsletter = checkbox:Subscribe to our newsletter; Carol = link:Carol Smith
Search = textbox:Search products; Send = Send message; Save = Save changes; Sign up = link:New here? Sign up
log in = Sign in; log out = Sign out; Register = Create an account; Remove = Delete; Next = Continue; Close = ×
email = textbox:E-mail address; surname = textbox:Last name; zip code = textbox:Postcode; name = textbox:Full name
phone = textbox:Mobile number; repeat password = textbox:Confirm password; basket = link:Cart (2); Preferences = Settings
add to basket = Add to cart; new user = Add user; Download CSV = Export CSV; the three dots = More options
Yes = Yes, renew; Confirm = Yes, renew; Checkout = Proceed to checkout; Cloose tab = Close tab
send the message = Send; open the Invoices folder = Invoices 12; open the privacy settings = link:Privacy
change the colours = Change colors; the favourites tab = link:Favorites; confirm the deletion = Yes
Accept cookies = Accept all cookies; Yes = Yes, delete it; delete this photo = Delete
Grand total = text:Total; Invoice #1041 = link:Invoice 1041; page two = link:Page 2; Submit = Send
登陆 = 登录; 登入 = 立即登录; 确认 = 确定; 邮箱 = textbox:电子邮件地址; 手机号码 = textbox:请输入手机号; 保存 = 保存(S)
放进购物车 = 加入购物车; 用户协议 = checkbox:我已阅读并同意用户协议; sign in = 登录; 搜索 = Search
"""
DIFFERENT = """
Save / Save as; Save / Save draft; Save / Don't save; Save / Save all; Save / Save and close; Save / Save as template
Sign in / Sign up; Sign in / Sign out; Sign in / Sign in with Google; Log in / Log out; Check in / Check out
Delete / Delete all; Delete / Delete account; Delete / Deleted; Delete / Delete permanently; Delete file / Delete folder
Cancel / Cancel order; Close / Close account; Close tab / Close window; Account / Delete account; Copy / Copy link
Subscribe / Unsubscribe; Subscribe / Subscribed; Follow / Following; Archive / Unarchive; Star / Unstar; Accept / Accept all
Next / Previous; Next page / Last page; Move up / Move down; Zoom in / Zoom out; Copy to / Copy from; Undo / Redo
Import / Export; Upload / Download; Enable / Disable; Approve / Reject; Reply / Reply all; Show grid / Hide grid
Continue / Continue shopping; Mark as read / Mark as unread; English to French / French to English; Buy / Sell
Invoice 1041 / Invoice 1042; C5 / C6; C5 / D5; Plan A / Plan B; 1.5 / 15; -5 / 5; Pay $10 / Pay €10; C / C++; A- / A+
Under 5 / Over 5; Version 2.1 / Version 2.10; Sheet1 / Sheet2; report.pdf / report.docx; Export PDF / Export CSV
Carol / Carl; Jon Smith / John Smith; Marta / Martha; Katrin / Karin; Anderson / Andersen; Austria / Australia
Ping / Pong; Send / Sent; Cart / Card; Lock / Look; Edit / Exit; Mark / Mary; Monday / Tuesday; Red / Blue
Restore / Restore and show; Templates / About templates; Connect / Connect as
Sign out / Sign out everywhere; Mark as shipped / Mark as delivered; More settings / Fewer settings
White on black / Black on white; Red / Light red; Theme / Icon theme; Guest details / Guest reviews
Line chart / Bar chart; Kitchen lights / Bedroom lights; Find a doctor / Find a pharmacy; Apples / Oranges
Close window / Up close; Filled orders / Open orders; Background image / Background color
Call customer / Message customer; Ann Lee / Mary Ann Lee
Vibrate for calls / Vibrate for messages; Dining Room Furniture / Living Room Furniture; USB tethering / Bluetooth tethering
Deploy to staging / Deploy to production; Very satisfied / Satisfied; Price: low to high / Price: high to low
确认 / 取消; 登录 / 注册; 登录 / 退出登录; 删除 / 全部删除; 订阅 / 取消订阅; 保存 / 不保存; 保存 / 保存草稿; 上一页 / 下一页
同意 / 不同意; 关注 / 已关注; 张三 / 张山; 导入 / 导出; 订单 1041 / 订单 1042; 绑定手机 / 解绑手机; 登录 / 微信登录
"""
DIFFERENT_FIELDS = """
First name / Last name; Name / Last name; Name / Company name; Name / Username; Email / Confirm email
Billing address / Shipping address; Address / Email address; Address / Address 2; Password / Confirm password
Password / New password; Password / Password hint; Start date / End date; Start date / Start time; Phone / Fax
Mailing address / Email address; Email / Backup email; Email / Recovery email; Email / Manager's email; Title / Job title
New password / Repeat new password
City / Country; Min price / Max price; From / To; 密码 / 确认密码; 开始日期 / 结束日期; 收货地址 / 账单地址
"""


def pairs(table, separator):
    return [tuple(pair.split(separator)) for line in table.strip().splitlines() for pair in line.split("; ")]


@pytest.mark.parametrize(("words", "label"), pairs(SAME, " = "))
def test_acts_on_other_words_for_the_label(choose, words, label):
    assert choose(words, *BYSTANDERS, label) == label


@pytest.mark.parametrize(
    ("role", "one", "other"),
    [
        *(("", *pair) for pair in pairs(DIFFERENT, " / ")),
        *(("textbox:", *pair) for pair in pairs(DIFFERENT_FIELDS, " / ")),
        *(("text:", *pair) for pair in pairs("Total / Subtotal; Total / Total weight; 合计 / 小计", " / ")),
    ],
)
def test_abstains_when_only_a_look_alike_is_there(choose, role, one, other):
    assert choose(one, *BYSTANDERS, role + other) is None
    assert choose(other, *BYSTANDERS, role + one) is None
    assert choose(one, role + other, role + one) == role + one


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("the Line chart button", "Bar chart"),
        ("open the line chart", "Bar chart"),
        ("the Delete note button", "Delete"),
        ("delete my account", "Delete"),
        ("cancel the order", "Cancel"),
        ("save the draft", "Save"),
        ("make an album", "link:Albums"),
        ("Report spam", "link:Spam"),
        ("remove the shortcut", "Delete"),
        ("open the privacy settings", "Settings"),
        ("取消全选", "checkbox:全选"),
    ],
)
def test_a_description_is_held_to_the_same_rules(choose, words, label):
    assert choose(words, *BYSTANDERS, label) is None


def test_no_synonym_is_taken_where_the_opposite_shows_that_the_step_is_done(choose):
    assert choose("Watch", "link:Read", "link:Edit", "link:Unwatch") is None
    assert choose("Follow", "Subscribe", "Unfollow") is None


def test_a_wrapper_is_no_rival_to_its_button(choose):
    assert choose("Remove", "text:Delete", "Delete") == "Delete"


def test_a_synonym_is_found_beside_its_look_alikes(choose):
    assert choose("log in", "Sign up", "Sign in with Google", "Sign out", "Sign in") == "Sign in"
    assert choose("Remove", "Delete all", "Delete", "Delete account") == "Delete"


@pytest.mark.parametrize(
    ("words", "labels"),
    [
        ("Remove", ("Delete", "Erase")),
        ("Send", ("Send message", "Send invoice")),
        ("Carol", ("link:Carol Smith", "link:Carol Anne Jones")),
        ("Save", ("Save", "Save")),
    ],
)
def test_abstains_between_two_that_fit(choose, words, labels):
    assert choose(words, *labels) is None


def test_an_abstention_still_orders_the_candidates_and_says_why(ranker, offer):
    ranking = ranker.rank(RankRequest("", offer("Help", "Delete all"), "click Delete", Phrase.literal("Delete")))
    assert (ranking.winner, next(iter(ranking.scores))) == (None, "click:1")
    assert '"Delete all", is qualified differently' in ranking.reason


def test_an_alias_names_an_icon_but_does_not_get_round_the_name(ranker, offer):
    def winner(name):
        [candidate] = offer(name)
        candidate = evolve(candidate, target=evolve(candidate.target, aliases=("delete",)))
        return ranker.rank(RankRequest("", [candidate], "click Remove", Phrase.literal("Remove"))).winner

    assert (winner(""), winner("Delete all")) == ("click:0", None)


def test_a_role_word_is_split_off_only_for_that_role(ranker, offer):
    phrase = Phrase("Copy link", (Query("Copy link"), Query("Copy", "link")))
    assert ranker.rank(RankRequest("", offer("link:Copy"), "click Copy link", phrase)).winner
    assert not ranker.rank(RankRequest("", offer("Copy"), "click Copy link", phrase)).winner


def test_a_click_on_accept_is_not_for_a_consent_box(ranker, offer):
    candidates = [evolve(offer("checkbox:我已阅读并同意《用户协议》")[0], operation="click")]
    assert not ranker.rank(RankRequest("", candidates, "点击 接受", Phrase.literal("接受"))).winner


def test_a_near_label_is_not_taken_for_a_list(ranker, offer):
    candidates = [evolve(offer("link:Study rooms")[0], operation="select")]
    assert not ranker.rank(RankRequest("", candidates, 'select "Birch" in Room', Phrase.literal("Room"))).winner


def test_a_paraphrase_of_a_command_is_not_taken_for_a_list(ranker, offer):
    def winner(operation):
        candidates = [evolve(candidate, operation=operation) for candidate in offer(*BYSTANDERS, "Send message")]
        return ranker.rank(RankRequest("", candidates, f"{operation} Send", Phrase.literal("Send"))).winner

    assert (winner("click"), winner("select")) == ("click:3", None)


def test_the_context_must_agree_with_a_name_in_the_step(ranker, offer):
    def winner(context):
        candidates = [evolve(offer("Edit")[0], context=context)]
        return ranker.rank(RankRequest("", candidates, "click Edit Carol", Phrase.literal("Edit Carol"))).winner

    assert (winner("the row of Carol"), winner("the row of Bob")) == ("click:0", None)


@pytest.mark.parametrize(
    ("subgoal", "expected"),
    [
        ('type "Sign in" into the email field', "type:1"),
        ("fill in e-mail with ada@example.org", "type:1"),
        ("在 邮箱 输入 “你好”", "type:1"),
        ('type "shoes" into Search', "type:2"),
        ("click Search", "click:3"),
        ("press the log in button", "click:0"),
        ("tick the terms", "check:4"),
        ("Tap the Sign in button to open the account", "click:0"),
        ("click Sign out", None),
    ],
)
def test_a_subgoal_alone_is_read_as_a_step(ranker, offer, subgoal, expected):
    candidates = offer("Sign in", "textbox:Email address", "textbox:Search", "Search", "checkbox:I accept the terms")
    assert ranker.rank(RankRequest("anything", candidates, subgoal)).winner == expected


def test_long_labels_that_differ_only_at_the_end_are_told_apart(choose):
    start = "the quarterly report of the northern region " * 10
    assert choose(start + "for Carol", start + "for Bob") is None


TEXT = st.text(max_size=12) | st.lists(
    st.sampled_from(["the", "a", "not", "to", "save", "5", "删除", "的", "了", "(", "?", "$", "and", "link"])
).map(" ".join)


@given(TEXT, st.lists(TEXT, min_size=1, max_size=4), st.booleans())
def test_any_text_gets_a_score_for_each_candidate(ranker, offer, words, labels, as_step):
    candidates = offer(*labels)
    ranking = ranker.rank(RankRequest(words, candidates, words * as_step, history=[("click", labels[0])]))
    assert set(ranking.scores) == {candidate.id for candidate in candidates}
    assert all(0 <= score <= 1 for score in ranking.scores.values())


def test_keeps_the_ranker_contract():
    check_contract("ranker", "local")


@pytest.mark.parametrize(
    ("words", "label", "acts"),
    [
        ("log in", "Sign in", True),
        ("Terms", "checkbox:Read the terms of the sale", False),
        ("Accept", "checkbox:I accept the terms", False),
        ("refund policy", "text:Our refund policy changed for annual business customers", False),
    ],
)
def test_an_unknown_operation_is_ranked_as_a_click(ranker, offer, words, label, acts):
    def rank(operation):
        candidates = [evolve(candidate, operation=operation) for candidate in offer(*BYSTANDERS, label)]
        ranking = ranker.rank(RankRequest("", candidates, f"{operation} {words}", Phrase.literal(words)))
        return ranking.winner is not None, list(ranking.scores.values())

    assert rank("long_press") == rank("readjust") == rank("click")
    assert rank("long_press")[0] == acts


@pytest.mark.parametrize("subgoal", ["long-press Photo", "long press on Photo"])
def test_an_unknown_verb_is_no_part_of_the_targets_words(ranker, offer, subgoal):
    candidates = [evolve(candidate, operation="long_press") for candidate in offer("Long photo", "Photo")]
    assert ranker.rank(RankRequest("", candidates, subgoal)).winner == "long_press:1"


@pytest.mark.parametrize(("words", "label"), [("Changesets", "link:Changes"), ("Changes", "link:Changesets")])
def test_a_word_that_ends_in_s_is_not_cut_to_a_shorter_word(choose, words, label):
    assert choose(words, *BYSTANDERS, label) is None


@pytest.mark.parametrize(
    ("words", "label", "reason"),
    [
        ("open the invoice 1041", "link:Invoice 1042", "has another number"),
        ("star this message", "Unstar message", "says the opposite"),
        ("copy it to the folder", "Copy from folder", "goes another way"),
        ("English to French", "French to English", "has another order"),
        ("Sign in", "Sign in with Google", "names someone or something else"),
        ("Follow", "Followed", "is a state"),
        ("delete my account", "Delete", "may act on something else"),
    ],
)
def test_no_weights_overrule_a_veto(ranker, offer, words, label, reason):
    step = ranker.weights.step
    direct = step.direct.copy()
    direct[step.features.index("one")] = 50
    always_sure = ranker.with_weights(evolve(ranker.weights, step=evolve(step, direct=direct)))
    ranking = always_sure.rank(RankRequest("", offer(label), f"click {words}", Phrase.literal(words)))
    assert ranking.winner is None
    assert reason in ranking.reason
