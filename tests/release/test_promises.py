"""A later version may add commands, flags, fields and tools, but never rename or drop one."""

import pytest

from memtui.core.config.load import load_config
from own_model import Server
from support import ROOT

from .pinned import RELEASES
from .surface import digest_of, flags_in, mcp_schemas, printed, shape_of, take

TOURS = [
    pytest.param(release, steps, id=f"{release.folder.name} {steps[0][0]}")
    for release in RELEASES
    for steps in release.recorded("tour")
]


def test_released_migrations_are_unchanged(release):
    pinned = release.recorded("migrations")
    assert {name: digest_of(ROOT / "core" / "store" / name) for name in pinned} == pinned


def test_every_command_and_flag_is_still_there(release):
    for command, lines in release.recorded("help").items():
        then, now = flags_in("\n".join(lines)), flags_in(printed(*command.split(), "--help"))
        assert "--help" in then
        assert then <= now, command


def test_the_tour_takes_in_every_command_that_prints_json(release):
    commands = {name for name, lines in release.recorded("help").items() if name}
    toured = {step.split()[0] for steps in release.recorded("tour") for step, _ in steps}
    assert commands - toured == {"demo", "hook", "mcp", "commands", "completion"}


@pytest.mark.parametrize(("release", "steps"), TOURS)
def test_commands_still_run_and_give_every_field(upgraded, steps):
    with Server() as model:
        for step, shape in steps:
            assert not {*shape.split()} - shape_of(take(step, model.url)), step


async def test_mcp_tools_still_take_what_they_took(release):
    schemas = await mcp_schemas()
    for server, tools in release.recorded("mcp").items():
        for name, then in tools.items():
            now = schemas[server][name]
            assert {*now.get("required", ())} <= {*then.get("required", ())}, name
            for argument, was in then.get("properties", {}).items():
                offered = now["properties"][argument]
                assert (offered["type"], offered.get("items")) == (was["type"], was.get("items"))
                assert "enum" not in offered or {*was["enum"]} <= {*offered["enum"]}


def test_every_setting_still_counts(upgraded, home):
    config, shop = load_config(upgraded), str(home / "shop")
    general, there = config.general, config.for_folder(shop, shop)
    assert (general.max_tokens, general.min_trust, general.half_life_days) == (900, 0.01, 36500)
    assert (general.mode, general.minimize, general.trust_scripted) == ("lite", False, False)
    assert (there.sync, there.mode, there.minimize, there.trust_scripted) == (
        True, "full", True, True,
    )  # fmt: skip
    assert not config.for_folder(str(home / "private" / "a"), str(home / "private")).sync
    model, vault = config.model, config.vault
    assert (model.is_on, model.via, model.name, model.daily_calls) == (False, "claude", "haiku", 5)
    assert (model.batch_tokens, model.timeout_seconds) == (2000, 60)
    assert all((model.since, model.exclude, model.routing, vault.projects, vault.subfolders))
    assert (vault.path, vault.per_project, vault.raw_logs) == (str(home / "vault"), True, True)
    assert (config.theme, config.keys["facts.edit"]) == ("light", ["E"])
