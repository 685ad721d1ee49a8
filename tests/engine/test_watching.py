"""Input that a host's agent sends past its task is recorded by watching the page."""

from tests.support.markup import button, named, page_of, people
from trajcache import Secret

FORM = """<form method=post action=/save>
<label>Name <input name=name></label> <label>Password <input type=password name=key></label>
<label>Size <select name=size><option>Small<option>Large</select></label>
<label><input type=checkbox name=ok> Agree</label> <button>Send</button></form>"""


def test_another_frameworks_actions_across_pages_become_cacheable(bench):
    bench.site.pages |= {"/new": FORM, "/save": page_of(button("Done"))}

    def agent(task):
        page = task.page
        page.goto(bench.site.url + "/new")
        page.get_by_label("Name").click()
        page.keyboard.type("Ann Lee")
        page.get_by_label("Password").fill("first secret")
        page.get_by_label("Size").select_option("Large")
        page.get_by_text("Agree").click()
        page.get_by_label("Name").press("Enter")
        page.get_by_role("button", name="Done").click()

    step = "Order {size} for {name} with {key}"
    bench.run("Home", step, agent, name="Ann Lee", size="Large", key=Secret("first secret"))
    verbs = [action.verb for action in bench.trajectories[0].actions]
    assert verbs == ["goto", "fill", "fill", "select", "set_checked", "press", "click"]
    bench.run("Home", step, name="Bob", size="Small", key=Secret("other"))
    assert bench.received == ["name=Bob&key=other&size=Small&ok=on", "Done"]
    assert b"first secret" not in b"".join(bench.files.values())


def test_watched_input_and_a_tasks_own_are_kept_in_order_and_once_each(bench):
    page = people("Ann Lee", "Bob Stone") + button("One") + button("Two")

    def agent(task):
        task.click(named(task, "One"))
        task.page.get_by_role("button", name="Delete").first.click()
        task.click(named(task, "Two"))

    bench.run(page, "Delete {name}", agent, name="Ann Lee")
    bench.run(page, "Delete {name}", name="Bob Stone")
    assert bench.received == ["One", "Bob Stone", "Two"]


def test_a_step_with_input_that_cannot_be_described_is_not_cached_in_part(bench):
    def agent(task):
        task.page.mouse.click(50, 50)
        task.click(named(task, "Save"))

    bench.run(page_of("<canvas></canvas>", button("Save")), "Draw and save", agent)
    assert (bench.received, bench.files) == (["Save"], {})
