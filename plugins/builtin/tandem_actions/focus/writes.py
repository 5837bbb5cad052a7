"""Whether a step would change something through a control, as far as its role and its label tell.

A guess may be acted on only where it would not. So whatever is not known to be harmless counts as a write.
"""

import re
from urllib.parse import urlsplit

from tandem_actions.screen import roles
from tandem_actions.words import acts
from tandem_actions.words.names import undecorated
from tandem_actions.words.text import MAX_LABEL, plain
from tandem_core.protocol import Node
from tandem_core.screen import Screen

_LEADS_SOMEWHERE = ("tab", "treeitem", "columnheader")
_ASKING = ("select ", "choose ", "pick ", "选择", "请选择")

# A button writes unless its label is one of these.
_LOOKS = re.compile(
    r"(?:my |your |main |more |advanced )?(?:home|back|menu|more|help|about|search|find|filters?|sort|settings|options"
    r"|preferences|details|history|profile|account|dashboard|overview|inbox|notifications|cart|basket|bag|actions)"
    r"|open|edit|refresh|reload|preview|print|export|download|quit|exit|(?:sign|log) ?in|(?:next|previous) page"
    r"|(?:view|show|see|browse|search|expand|collapse|zoom|sort by|filter by|go to|go back|back to)\b.*"
    r"|(?:learn|read|load) more|(?:export|download)(?: as)? (?:csv|pdf|json|excel|xlsx)"
    r"|(?:我的|更多|高级)?(?:首页|主页|返回|菜单|更多|帮助|关于|搜索|查找|查询|筛选|排序|设置|选项|首选项|详情|购物车|收件箱)"
    r"|打开|编辑|刷新|预览|打印|导出|下载|登录|[上下]一页|(?:查看|显示|浏览|展开|收起|返回|前往).*"
)
# A link leads somewhere, unless its label or its address starts with one of these.
_CHANGES = re.compile(
    r"(?:(?:yes|force|permanently|bulk|quick|re) ?)?(?:accept|activate|agree|allow|apply|approve|archive|assign|ban"
    r"|block|cancel|claim|clear|clone|close|complete|confirm|deactivate|decline|delete|deny|destroy|disable|disconnect"
    r"|dismiss|downgrade|drop|duplicate|empty|enable|enroll?|finish|flag|follow|fork|hide|install|join|kill|leave|like"
    r"|lock|make|mark|merge|move|mute|pause|pin|promote|push|reboot|reject|remove|renew|reopen|report|reset|resolve"
    r"|restart|restore|retry|revert|roll ?back|run|save|set|snooze|star|start|stop|submit|subscribe|suspend|sync|trash"
    r"|turn|undo|update|upgrade|upvote|downvote|vote|void|watch|(?:sign|log) ?(?:out|off)|opt (?:in|out)|add\b.* to"
    r"|un(?:archive|assign|ban|block|follow|like|link|lock|mute|pin|publish|star|subscribe|watch))\b"
    r"|(?:立即|一键|全部|批量|强制)?(?:接受|同意|批准|通过|拒绝|驳回|归档|取消|清除|关闭|确认|确定|禁用|停用|启用|开启|激活"
    r"|关注|点赞|收藏$|加入|退出|注销|登出|锁定|解锁|标记|标为|设为|合并|移动|置顶|重置|重启|恢复|还原|撤销|撤回|保存|提交"
    r"|订阅|退订|同步|停止|暂停|运行|执行|升级|更新$|投票|举报|屏蔽|解绑|解除|领取|作废)"
)
_AND = re.compile(r" (?:and|&|then) |, |并")


def writes_at_once(node: Node) -> bool:
    """Whatever is done to it may take effect with no further step."""
    return "terminal" in node.states or roles.checkable(node)


def pressing_writes(node: Node, screen: Screen) -> bool:
    if writes_at_once(node):
        return True
    if roles.takes_text(node):
        return False
    return commands_a_change(node) or not _only_looks(node, screen)


def offers_choices(node: Node) -> bool:
    return roles.unfolds(node) or roles.takes_text(node) or plain(node.name).startswith(_ASKING)


def is_search_field(node: Node) -> bool:
    searches = re.match(r"search\b|(?:请输入)?搜索", plain(node.name or next(iter(node.aliases), "")))
    return node.role == "searchbox" or (roles.takes_text(node) and searches is not None)


def _labels(node: Node) -> list[str]:
    """An icon is known by its tooltip and its picture's name."""
    labels = [node.name] if any(map(str.isalpha, node.name)) else node.aliases
    return [re.sub(r"^\W+|\W+$", "", plain(undecorated(label[:MAX_LABEL]))) for label in labels]


def commands_a_change(node: Node) -> bool:
    if acts.of_control(node):
        return True
    if node.role in _LEADS_SOMEWHERE:
        return False  # The tab Archive is a place.
    clauses = [clause for label in _labels(node) for clause in _AND.split(label)]
    return any(_CHANGES.match(text) for text in (*clauses, _last_part(node.url)))


def _last_part(url: str) -> str:
    """Such as `delete` in /orders/7/delete."""
    try:
        path = urlsplit(url).path
    except ValueError:
        return ""
    last = path.rstrip("/").rpartition("/")[2].lower()
    return last if last.isalpha() else ""


def _only_looks(node: Node, screen: Screen) -> bool:
    if node.role in _LEADS_SOMEWHERE or roles.unfolds(node):
        return True
    is_scripted = node.url.endswith("#") or node.url.startswith("javascript:")  # A button that is drawn as a link.
    if (node.role == "link" or node.url) and not is_scripted:
        return True
    parent = screen.get(node.parent)
    if parent and parent.role == "menubar":
        return True
    if node.role == "link" and any(outer.role == "navigation" for outer in screen.ancestors(node)):
        return True
    labels = _labels(node)
    return bool(labels) and _LOOKS.fullmatch(labels[0]) is not None
