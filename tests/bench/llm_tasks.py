"""The tasks of bench_llm.py. Each starts on a site's home page and needs at least one other page or view."""

from collections.abc import Callable
from functools import partial

from attrs import frozen
from llm_app import Library
from llm_sites import Account, Helpdesk, Hotel, Shop, Staff

PASSWORD = {"SITE_PASSWORD": "plum-tree-41"}


@frozen
class Job:
    name: str
    site: Callable
    instruction: str
    state: Callable | None = None
    """Whether the server's state is right afterwards. Without it the state must be unchanged."""
    answer: str = ""
    feasible: bool = True
    long: bool = False
    """It takes five or more actions, and is also run in step mode."""

    def succeeded(self, site, episode):
        right = self.state(site) if self.state else vars(site) == vars(self.site())
        ended = episode.done if self.feasible else episode.stop_reason == "infeasible"
        return bool(right and ended and self.answer in " ".join(map(str, episode.outputs.values())))


def ticket(n, **expected):
    def check(site):
        wanted = Helpdesk().tickets
        wanted[n] |= expected
        return site.tickets == wanted

    return check


JOBS = [
    Job("basket", Shop, "Put three blue mugs in my basket", lambda s: s.basket == {"Blue Mug": 3} and not s.orders),
    Job(
        "order",
        Shop,
        "Order one oak tray with express delivery to Mina Park, 4 Elm Row, Leeds",
        lambda s: (
            s.orders
            == [
                {
                    "items": {"Oak Tray": 1},
                    "name": "Mina Park",
                    "street": "4 Elm Row",
                    "town": "Leeds",
                    "speed": "Express",
                }
            ]
        ),
        long=True,
    ),
    Job("lighter", Shop, "Which of the two kettles weighs less?", answer="Steel"),
    Job("tracking", Shop, "What is the tracking number of the order I placed in June?", answer=str(5240 * 7919)),
    Job("toaster", Shop, "Add a toaster to the basket", feasible=False),
    Job(
        "cheapest",
        Hotel,
        "Book the cheapest room for one night on 4 March 2031 for Ada Byron, ada@example.org",
        lambda s: s.booked == [("Courtyard Twin", "2031-03-04", "1", "Ada Byron", "ada@example.org")],
        long=True,
    ),
    Job(
        "suite",
        Hotel,
        "Reserve the Harbour Suite for 3 nights from 12 June 2031. The guest is Li Wei, li@example.org",
        lambda s: s.booked == [("Harbour Suite", "2031-06-12", "3", "Li Wei", "li@example.org")],
        long=True,
    ),
    Job("cancel", Hotel, "Cancel booking QH-2291, surname Okafor", lambda s: s.cancelled == ["QH-2291"], long=True),
    Job(
        "message",
        Hotel,
        "Tell the hotel that I left a grey scarf in room 12. I am Noor Aziz, noor@example.org",
        lambda s: len(s.messages) == 1 and "scarf" in s.messages[0]["text"] and s.messages[0]["name"] == "Noor Aziz",
    ),
    Job(
        "sign-in",
        partial(Account, signed_in=False),
        "Sign in as sreed with the password {{SITE_PASSWORD}} and set my time zone to Tokyo",
        lambda s: s.profile == Account().profile | {"zone": "Tokyo"},
        long=True,
    ),
    Job(
        "alerts",
        Account,
        "Stop the weekly digest and turn on security alerts",
        lambda s: s.alerts == {"mentions", "security"},
    ),
    Job(
        "rename",
        Account,
        "把我的显示名称改成 Sam Rivers",
        lambda s: s.profile == Account().profile | {"name": "Sam Rivers"},
    ),
    Job("phone", Account, "Set my phone number to +44 7700 900123", lambda s: s.profile["phone"] == "+447700900123"),
    Job("taken", Account, "Change my username to sam", feasible=False),
    Job("overdue", Account, "How much do I owe in overdue invoices, in total?", answer="61.75"),
    Job(
        "new-ticket",
        Helpdesk,
        'File a high-priority ticket "Laptop will not boot", described as "Black screen since Monday"',
        lambda s: (
            [(t["title"], t["text"], t["priority"]) for t in s.tickets[4:]]
            == [("Laptop will not boot", "Black screen since Monday", "High")]
        ),
        long=True,
    ),
    Job("assign", Helpdesk, 'Assign the ticket "Wiki search is slow" to Priya', ticket(3, owner="Priya")),
    Job(
        "close",
        Helpdesk,
        'Close the ticket about the VPN with the comment "Router replaced"',
        ticket(1, status="Closed", notes=["Router replaced"]),
    ),
    Job(
        "move",
        Staff,
        "Move Rosa Holm to the Legal department",
        lambda s: s.people == Staff().people | {"Rosa Holm": Staff().people["Rosa Holm"] | {"team": "Legal"}},
    ),
    Job(
        "most-days",
        Staff,
        "Who has the most days on site?",
        answer=max(Staff().people.items(), key=lambda p: p[1]["days"])[0],
    ),
    Job(
        "hire",
        Staff,
        "Add Yuki Mori to the directory, in Finance",
        lambda s: s.people == Staff().people | {"Yuki Mori": {"team": "Finance", "days": 0}},
    ),
    Job("hold", Library, "Put a hold on Night Ferry", lambda s: s.holds == ["Night Ferry"]),
    Job("renew", Library, "Renew my loan of Ninth Wave", lambda s: s.renewed == ["Ninth Wave"]),
    Job("due-first", Library, "Renew whichever of my loans is due first", lambda s: s.renewed == ["The Long Acre"]),
    Job("year", Library, "In which year was Small Weather published?", answer="2016"),
    Job("branch", Library, "I want to collect my books at Riverside from now on", lambda s: s.branch == "Riverside"),
    Job(
        "room",
        Library,
        "Book the study room Birch for 2 pm on 8 May 2031",
        lambda s: s.rooms == ["Birch 2031-05-08 14:00"],
    ),
]
