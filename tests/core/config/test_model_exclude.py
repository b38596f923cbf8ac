"""An `exclude` at the end of config.toml doesn't silently become the model's own."""

import pytest

from memtui.core.config.edit import turn_model_on
from memtui.core.config.load import load_config
from memtui.core.config.model import ModelSettings
from memtui.core.errors import ConfigError

CLAUDE = ModelSettings(via="claude")


def test_a_line_added_after_turning_the_model_on_is_refused(store):
    turn_model_on(store.home, CLAUDE)
    assert load_config(store.home).model.exclude == ()
    with store.home.config_file.open("a") as file:
        file.write('exclude = ["~/clients/*"]\n')
    with pytest.raises(ConfigError, match="above the first"):
        load_config(store.home)


def test_turning_it_on_keeps_the_models_own_list(store, home):
    store.home.config_file.write_text('[model]\nexclude = ["~/clients"]\n')
    turn_model_on(store.home, CLAUDE)
    assert load_config(store.home).model.exclude == (str(home / "clients"),)
