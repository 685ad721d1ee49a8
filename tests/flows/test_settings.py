import pytest

from trajcache.flows import Device, Plan, Settings, SettingsError


def load(folder, text):
    (folder / "pyproject.toml").write_text(text)
    return Settings.load(folder)


def test_settings_are_found_from_below_and_their_paths_start_at_the_project(tmp_path):
    text = """
        [tool.trajcache]
        base_url = "http://localhost:8000"
        mode = "cache-only"
        budget = { turns = 5 }
        variables = { count = 3 }
        devices.phone = { engine = "WebKit", viewport = "390x844", storage-state = "ada.json" }
        devices.wide = { viewport = { width = 1920, height = 1080 }, exclusive = true }
        plans.smoke = { flows = "flows/*.md", devices = ["phone"], reports = "never" }
    """
    load(tmp_path, text)
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows" / "a.md").touch()
    settings = Settings.load(tmp_path / "flows")
    assert (settings.mode, settings.budget.turns) == ("cache-only", 5)
    assert settings.devices == {
        "phone": Device(engine="webkit", viewport=(390, 844), storage_state="ada.json"),
        "wide": Device(viewport=[1920, 1080], exclusive=True),
    }
    plan = settings.plan_named("smoke")
    assert plan == Plan(flows=("flows/*.md",), devices=("phone",), reports="never")
    assert settings.paths(plan.flows) == [tmp_path / "flows" / "a.md"]
    with pytest.raises(SettingsError, match='Did you mean "phone"'):
        settings.device_named("fone")


def test_a_project_without_the_table_has_the_defaults(tmp_path):
    assert load(tmp_path, "[project]\nname = 'app'") == Settings(directory=tmp_path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("baseurl = 'x'", 'Did you mean "base-url"'),
        ("mode = 'cached'", "cache-only"),
        ("timeout = '5'", "takes a number"),
        ("timeout = 0", "timeout"),
        ("devices.a.exclusive = 'false'", "tool.trajcache.devices.a.exclusive"),
        ("devices.a.viewport = 'big'", "1280x720"),
        ("devices = ['a']", "takes a table"),
        ("plans.a.devices = []", 'needs "flows"'),
        ("mode = ", "line 2"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, cause):
    with pytest.raises(SettingsError) as raised:
        load(tmp_path, f"[tool.trajcache]\n{line}\n")
    assert "pyproject.toml" in str(raised.value)
    assert cause in str(raised.value)
