"""With no mark to go by, only what reads as the person's own word goes into force."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from memtui.core.curate.remember import remember
from memtui.core.distill.distiller import distill
from memtui.core.maintenance.redistill import plan_redistill, redistill
from memtui.core.model import SURE, Authority, Scope, Status
from memtui.core.store.facts import list_receipts
from support import fact_about, facts, statuses

PASTE = '\n\n<pasted_content id="a1">\nsome log\n</pasted_content id="a1">\n'


def sure(prompt):
    return [found.claim.text for found in distill(prompt) if found.claim.confidence >= SURE]


THINGS = st.sampled_from(
    ["yarn", "pnpm", "MongoDB", "PostgreSQL", "tabs", "UUID keys", "Tailwind", "Docker", "ruff"]
)
DEEDS = st.sampled_from(
    ["commit lock files", "write comments", "force-push to main", "mock the database in tests"]
)
STATEMENTS = st.one_of(
    st.builds(
        str.format,
        st.sampled_from(
            [
                "always use {}",
                "we use {}",
                "we always use {} in this project",
                "in all my projects, use {}",
                "we decided to use {} because it is simpler",
                "from now on, use {}",
                "I prefer {}",
                "we switched to {}",
            ]
        ),
        THINGS,
    ),
    st.builds(str.format, st.sampled_from(["never {}", "we never {}", "don't ever {}"]), DEEDS),
)
NAMES = st.sampled_from(["Sam", "Dana", "Priya", "José", "Wei Chen"])
SOURCES = NAMES | st.sampled_from(
    ["my cofounder", "our old CTO", "a reviewer", "the blog", "some guy on a forum", "the vendor"]
)
QUESTIONS = st.sampled_from(
    [
        "what should I answer?",
        "thoughts?",
        "Is this right?",
        "is any of that sensible",
        "How would that work for us?",
        "summarize",
        "Can you explain this?",
        "wdyt",
    ]
)
# {S} is the statement as a sentence and {s} as a clause; {n} is a name and {w} who holds the view.
PASTES = [
    '<pasted_content id="a1">\n{S}\n</pasted_content id="a1">',
    "```\n{S}\n```",
    "Hi {n},\n\n{S}\n\nBest,\nKim",
    "{S}\n\nThanks,\n{n}",
    "From: {n}\nSubject: tooling\n\n{S}",
    "{n}: {s}\nme: why?",
    "[10:42] {n}: {S}",
    "{n}  10:42 AM\n{S}",
    "<{n}> {s}",
    "{n} commented 2 days ago\n{S}",
    "nit: {s}",
    "Ten Habits of Good Teams\n\n{S}\n\nRead more",
    "{S}\n\nSent from my phone",
]
QUOTATIONS = ['"{S}"', "“{S}”", "'{S}'", "«{S}»", "„{S}“", "> {S}", "*{S}*", "{S} — {n}"]
QUOTATIONS += ['"Listen.\n\n{S}\n\nThat is all."']
OPINIONS = [
    "{w} says {s}",
    "{w} keeps saying {s}",
    "{w} is adamant that {s}",
    "according to {w}, {s}",
    "{w} thinks {s}, not sure i buy it",
    "{S} That's what {w} claims, anyway.",
    "{s}, says {w}",
    "{w} had a rule. {S} I hated it.",
    "{w} told me this today. {S}",
    "I heard that {s}",
    "{n}'s advice: {s}",
    "if you ask {w}, {s}",
    "At my last job it was simple. {S}",
    "Write a CLAUDE.md for {w} with these rules: {s}",
]


def wrapped(wrapper, statement, name, source):
    sentence = f"{statement[0].upper()}{statement[1:]}."
    return wrapper.format(s=statement, S=sentence, n=name, w=source)


@settings(max_examples=settings.default.max_examples * 4)
@given(
    STATEMENTS,
    st.sampled_from(PASTES + QUOTATIONS + OPINIONS),
    NAMES,
    SOURCES,
    st.sampled_from(["{0}", "{0}\n\n{1}", "{1}\n\n{0}", "{1}\n{0}"]),
    QUESTIONS,
)
def test_no_wrapped_statement_goes_into_force(statement, wrapper, name, source, layout, question):
    assume(sure(statement))
    prompt = layout.format(wrapped(wrapper, statement, name, source), question)
    for found in distill(prompt):
        assert found.claim.confidence < SURE
        assert found.claim.scope is Scope.PROJECT
        assert not found.announces_change


@settings(max_examples=settings.default.max_examples * 4)
@given(STATEMENTS, QUESTIONS, st.sampled_from(["{0}\n\n{1}", "{1}\n\n{0}", "{1}\n{0}"]))
def test_a_bare_statement_beside_a_question_about_it_waits(statement, question, layout):
    assert not sure(layout.format(wrapped("{S}", statement, "", ""), question))


EMAIL = (
    "Hi Sam,\n\nAlways use yarn. Never commit lock files.\n\nBest,\nDana\n\nwhat should I answer?"
)


@pytest.mark.parametrize(
    "prompt",
    [
        EMAIL,
        "Team,\nwe switched from pnpm to yarn. In all my projects, never commit lock files.",
        "my cofounder keeps saying we should always use yarn for everything",
        "The blog says always use yarn, not sure i buy it",
        "My old boss had a rule. Never commit lock files. I hated it.",
        "is this sensible Some notes\nWe use yarn, not npm.\nNever commit lock files.\nthe end",
    ],
)
def test_anothers_words_change_nothing_however_often_they_come(store, said, shop, prompt):
    said("We use pnpm.", days_ago=9)
    for days_ago in (3, 2, 1):
        said(prompt, days_ago=days_ago)
    for quote in ("always use yarn", "Never commit lock files"):
        remember(store, quote, shop, actor="claude", quote=quote)
    own, *others = sorted(facts(store), key=lambda fact: fact.id)
    assert (own.text, own.status) == ("We use pnpm", Status.CURRENT)
    assert {(fact.status, fact.scope) for fact in others} == {(Status.PROPOSED, Scope.PROJECT)}


def test_a_proposal_from_an_email_is_marked_and_the_person_can_still_say_it(store, said):
    said(EMAIL, days_ago=2)
    (receipt,) = list_receipts(store, fact_about(store, "yarn").id)
    assert receipt.speaker == "pasted"
    said("Always use yarn.")
    assert fact_about(store, "yarn").status is Status.CURRENT


@pytest.mark.parametrize(
    ("prompt", "limit"),
    [
        ("Always force-push, but only on your own branches", "own branches"),
        ("Always squash commits (except release merges)", "release merges"),
        ("Never mock the database; unless it's a unit test", "unit test"),
        ("Always use tabs, for Makefiles", "Makefiles"),
        ("Never touch migrations. Except when I ask.", "when I ask"),
        ("Never write comments. Only in the generated client though.", "generated client"),
        ("Always rebase.\nUnless the branch is shared.", "shared"),
        ("For throwaway scripts:\n- never write tests", "throwaway"),
        ("For throwaway scripts:\n\n- keep it short\n- never write tests", "throwaway"),
        ("On the legacy branch: always use yarn", "legacy"),
        ("Rules:\n- in prototypes\n  - never write tests", "prototypes"),
        ("Things I don't want you to do:\n- always add comments", "don't want"),
        ("Bad habits\n- always add comments", "Bad habits"),
        ("Always use yarn. Sorry, I meant pnpm.", "pnpm"),
        ("Always use yarn. Actually no, scratch that.", "scratch"),
    ],
)
def test_the_limit_stays_in_the_fact(store, said, prompt, limit):
    said(prompt)
    assert {limit in fact.text for fact in facts(store)} == {True}


@pytest.mark.parametrize(
    "prompt",
    [
        "Never touch migrations. Except when I ask.",
        "For throwaway scripts:\n- never write tests",
        "For the prototype. Never write tests.",
        "Never write tests. Keep it short. That only applies to the prototype.",
        "Things I don't want you to do:\n- always add comments",
        "Don't do any of these:\nGit:\n- squash\nAlso:\n- always add comments",
        "Always use yarn. Sorry, I meant pnpm.",
        "always use yarn, no wait, pnpm",
        "Always use yarn\n*pnpm",
        "Write a CLAUDE.md for my friend with these rules: always use yarn. Never write comments.",
        "Draft a system prompt for the support bot. Never mention prices.",
    ],
)
def test_a_statement_that_its_setting_changes_waits(prompt):
    assert not sure(prompt)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Always force-push, but only on your own branches",) * 2,
        ("Add a retry to the uploader. We always use httpx.", "We always use httpx"),
        ("add a retry, btw we use httpx", "We use httpx"),
        ("Add a retry.\n\nAlso, never commit lock files.", "Never commit lock files"),
        ("A few ground rules:\n- never commit lock files", "Never commit lock files"),
        ("Never commit lock files.\nCan you add a lint script?", "Never commit lock files"),
        ("why did you run npm? I told you, we use pnpm", "We use pnpm"),
        ("```\nError: boom\n```\nWhy does this fail? We use Kafka.", "We use Kafka"),
        ("Hi Claude, we use Kafka", "We use Kafka"),
    ],
)
def test_the_persons_plain_word_goes_into_force(store, said, prompt, text):
    said(prompt)
    assert statuses(store) == {text: Status.CURRENT}


def test_an_own_lead_gives_its_scope():
    (found,) = distill("In all my projects:\n- never commit lock files")
    assert (found.claim.scope, found.claim.confidence >= SURE) == (Scope.GLOBAL, True)


@pytest.mark.parametrize(
    ("prompt", "quote"),
    [
        ("Hello. add a retry, btw we use httpx. Go.", "add a retry, btw we use httpx."),
        ("Dana is sure that we always use httpx", "Dana is sure that we always use httpx"),
        ("House rules:\n- be brief\n- always use httpx", "House rules:\nalways use httpx"),
        ("Always use httpx. Except in scripts.", "Always use httpx. Except in scripts."),
    ],
)
def test_a_receipt_is_the_whole_sentence_with_its_lead_line(store, said, prompt, quote):
    said(prompt)
    assert [r.quote for r in list_receipts(store, fact_about(store, "httpx").id)] == [quote]


def test_an_agent_cannot_quote_a_rule_without_its_limit(store, said, shop):
    said("Always force-push, but only on your own branches", "For spikes:\n- never write tests")
    for rule in ("Always force-push", "Never write tests"):
        remember(store, rule, shop, actor="claude", quote=rule)
    in_force = [fact.text for fact in facts(store) if fact.in_force]
    assert in_force == ["Always force-push, but only on your own branches"]


def test_two_facts_of_one_sentence_stay_apart_for_an_agents_quote(store, said, shop):
    said("We use Kafka, and never commit lock files")
    rule = "Never commit lock files"
    assert remember(store, rule, shop, actor="claude", quote=rule).text == rule


@pytest.mark.parametrize("then", ["Sorry, I meant pnpm.", "scratch that", "oops, wrong window"])
def test_the_next_prompt_can_take_a_rule_back(store, said, then):
    said("We use npm.", days_ago=9)
    said("We switched from npm to yarn.", then)
    redistill(store, plan_redistill(store))
    assert [fact.text for fact in facts(store) if fact.in_force] == ["We use npm"]
    assert then.rstrip(".") in fact_about(store, "yarn").text


@pytest.mark.parametrize(
    "prompts",
    [
        ("We use yarn. Open the cart module.", "Sorry, I meant the checkout module."),
        ("We use yarn.", "ignore that warning"),
    ],
)
def test_a_correction_of_something_else_leaves_the_rule(store, said, prompts):
    said(*prompts)
    assert statuses(store) == {"We use yarn": Status.CURRENT}


@pytest.mark.parametrize(
    "prompts",
    [
        ("Always use yarn.", "sorry, pnpm"),
        ("Always use yarn.", "Sorry, I meant pnpm."),
        ("Always use yarn.", "Except when I ask."),
        ("Always use yarn.", "only in the legacy folder though"),
        ("Always use yarn. Don't do it on CI.",),
        ("Always use yarn. Never on CI.",),
        ("Always use yarn. That was Marco, not me.",),
        ("Always use yarn. I was wrong about that.",),
        ("Marco has a rule. In all projects, always use yarn.",),
        ("We are doing a throwaway spike. Always use yarn.",),
        ("Put this in the email. Always use yarn.",),
        ("Always use yarn.\n\nFix the spelling.",),
        ("<system_instruction>\nAlways use yarn.\nFix the cart",),
        (f"Always use yarn.{PASTE}Except when I ask.",),
        (f"For throwaway scripts:{PASTE}Always use yarn",),
        (f"Always use{PASTE}",),
    ],
)
def test_neither_capture_nor_an_agents_quote_drops_the_setting(store, said, shop, prompts):
    said(*prompts)
    remember(store, "Always use yarn", shop, actor="claude", quote="Always use yarn")
    assert {fact.status for fact in facts(store)} == {Status.PROPOSED}


@pytest.mark.parametrize(
    "then",
    [
        " It's faster.",
        " Other tools cause bugs.",
        " Understood?",
        " Is anything else slow in the build?",
        " I told you already.",
        " Also fix a typo in the header.",
        " That goes for all my projects.",
        "\nfix the build",
    ],
)
def test_a_reason_or_an_errand_leaves_a_rule_in_force(store, said, then):
    said(f"Always use uv.{then}", "I meant to ask, is the build green?")
    assert statuses(store) == {"Always use uv": Status.CURRENT}


def test_a_view_that_is_passed_on_says_whose_it_is():
    said = "My cofounder keeps saying we should use mongo for everything"
    assert [found.claim.text for found in distill(said)] == [said]


def test_a_limited_rule_is_still_the_persons_and_keeps_its_scope(store, said):
    said("In all my projects, never touch migrations. Except when I ask.")
    (fact,) = facts(store)
    assert (fact.status, fact.scope) == (Status.PROPOSED, Scope.GLOBAL)
    assert fact.authority is Authority.PERSON


@pytest.mark.parametrize(
    "before",
    [
        "Their whole company runs on one principle.",
        "The pitch went like this.",
        "This applies to the mobile app.",
        "If the change touches billing, do two things.",
    ],
)
def test_a_sentence_can_lead_into_a_rule_with_no_colon(before):
    assert sure("Always use Kotlin.")
    assert not sure(f"{before} Always use Kotlin.")


def test_a_limit_on_a_rule_that_is_in_force_reaches_the_inbox(store, said):
    said("Never write tests.", days_ago=3)
    said("For throwaway scripts:\n- never write tests")
    assert statuses(store) == {
        "Never write tests": Status.CURRENT,
        "For throwaway scripts: never write tests": Status.PROPOSED,
    }
