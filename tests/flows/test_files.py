import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trajcache.core.steps import Step
from trajcache.flows import Flow, FlowError, find_flows

MARKDOWN = """\
# Add a customer

Let name = Acme {@unique}

1. Open /customers
2. Add a customer called {name}
   Expect: the list shows {name}
3. Capture number: the number of {name}
4. Optional: close the survey
5. Agent: find a help article

## Teardown

1. Delete the customer {name}
"""
CSV = """\
Action,Expected
Let name = Acme {@unique},
Open /customers,
Add a customer called {name},the list shows {name}
Capture number: the number of {name},
Optional: close the survey,
Agent: find a help article,
Teardown,
Delete the customer {name},
"""
FLOW = Flow(
    "Add a customer",
    [
        "Open /customers",
        "Add a customer called {name}",
        "Expect: the list shows {name}",
        "Capture number: the number of {name}",
        Step("close the survey", optional=True),
        Step("find a help article", always_agent=True),
    ],
    teardown=["Delete the customer {name}"],
    variables={"name": "Acme {@unique}"},
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, suffix="md"):
        path = tmp_path / f"Add a customer.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Flow.read(path)

    return read


def marked(marker):
    text = MARKDOWN
    for number in range(1, 6):
        text = text.replace(f"{number}. ", marker.format(number))
    return text


def test_each_line_becomes_its_kind_of_step(read):
    steps = read(MARKDOWN).steps
    assert [(step.kind, step.text, step.into, step.line) for step in steps[:4]] == [
        ("open", "/customers", None, 5),
        ("do", "Add a customer called {name}", None, 6),
        ("check", "the list shows {name}", None, 7),
        ("capture", "the number of {name}", "number", 8),
    ]


@pytest.mark.parametrize(
    "text",
    [
        MARKDOWN,
        *map(marked, ["- ", "* ", "•\t", "{}) ", "{}.", "1. ", "Step {}: ", "- [ ] ", "    {}. "]),
        "\ufeff" + MARKDOWN.replace("\n", "\r\n"),
        MARKDOWN.replace("\n", "  \n\n"),
        MARKDOWN.replace("Expect", "EXPECTED").replace("Open", "open").replace("Let", "let"),
        MARKDOWN.replace("   Expect:", "   - **Expect:**").replace("Optional:", "**Optional**:"),
        MARKDOWN.replace("   Expect:", "Expect:").replace("## Teardown", "TEAR DOWN:"),
        MARKDOWN.replace("\n   Expect:", " -> Expect:"),
        MARKDOWN.replace("Expect:", "Expect:\n   -"),
        MARKDOWN.replace("called {name}", "\n   called\xa0{name}"),
        MARKDOWN.replace("# Add a customer", "Add a customer\n====\n\nWhy we test this."),
        MARKDOWN.replace("# Add a customer", "---\nowner: qa\n---"),
        MARKDOWN.replace("1. Open /customers", "## Steps\n\nAs a clerk:\n\n1. Open `/customers`."),
        MARKDOWN.replace("Acme {@unique}", '"Acme {@unique}"'),
        MARKDOWN + "\n> a remark\n<!--\n2. Delete all\n-->\n## Notes\n\n- Delete nothing else",
        "Action | Expected\n--- | ---\n" + CSV.partition("\n")[2].replace(",", " | "),
    ],
)
def test_markdown_reads_the_same_however_it_is_typed(read, text):
    assert read(text) == FLOW


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n"),
        CSV.replace(",", "\t").replace("\n", "\n\t\n"),
        "Steps,\n,\n" + CSV.replace("Action,Expected", " ACTION , Expected Result"),
        "sep=;\n" + CSV.replace(",", ";").replace("\n", ";;\n"),
        CSV.replace(",\n", "\n"),
        CSV.replace(",\n", ",-\n").replace("Teardown,-", "## Teardown"),
        "\n".join(
            f"{n or 'Step'},{row},{'' if n else 'Notes'}" for n, row in enumerate(CSV.splitlines())
        ),
        "\n".join(",".join(row.split(",")[::-1]) for row in CSV.splitlines()),
        "Let name = Acme {@unique}\n" + CSV.replace("Let name = Acme {@unique},\n", ""),
    ],
)
def test_a_spreadsheet_reads_the_same_however_it_is_saved(read, text):
    assert read(text, "CSV") == FLOW


@pytest.mark.parametrize(
    ("suffix", "content", "line", "cause"),
    [
        ("md", "1. Open /\nPress Save\n2. Sign out", 2, "a step?"),
        ("md", "1. Open /\n\nPress Save", 3, "a step?"),
        ("md", "Press Save\nExpect: it is saved", 1, "a step?"),
        ("md", "1. Sign in\n   - type the name", 2, "indented"),
        ("md", "1. Save\n2. Capture order number: the id", 2, "name of a variable"),
        ("md", "1. Save\n   Expect:", 2, "empty"),
        ("md", "Let a = 1\nLet A = 2\n1. Save", 2, "set twice"),
        ("md", "# One\n1. Save\n# Two\n1. Save", 3, "second flow"),
        ("md", "1. Save\n## Teardown\n1. Undo\n## More\n1. Redo", 5, "not clear"),
        ("md", "# A\n## Preconditions\n- Signed in\n## Steps\n1. Save", 3, "not clear"),
        ("md", "# A\n- Owner: QA\n## Steps\n1. Save", 2, "stands above"),
        ("md", "1. Save\n<!-- 2. Pay", 2, "never closed"),
        ("md", "1. Save\n```\nPay\n```", 2, "code block"),
        ("md", "# Nothing here", 1, "no steps"),
        ("md", "1. Save\n2. Café".encode("cp1252"), 2, "UTF-8"),
        ("csv", "Action\nSave".encode("utf-16"), 1, "UTF-8"),
        ("csv", "name,email\nAda,a@example.test", 1, "Action"),
        ("csv", "Action,Expcted\nSave,it is saved", 1, "would not be checked"),
        ("csv", "Action,Expected\nType a, b and c,done", 2, "more cells"),
        ("csv", 'Action,Expected\nSave,\n"Pay,\nQuit,', 3, "quotes"),
        ("csv", "Action,Test data\nType the name,Ada", 2, "would be lost"),
        ("csv", "Test,Action\nA,Save\nB,Pay", 3, "second test"),
        ("csv", "Step,What\n1,Save", 2, "no action"),
    ],
)
def test_what_is_ambiguous_gets_its_file_line_and_cause(read, suffix, content, line, cause):
    with pytest.raises(FlowError) as raised:
        read(content, suffix)
    assert str(raised.value).startswith(f"Add a customer.{suffix}:{line}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "Open the customer list",
        "Check the box for the newsletter",
        "Capture a screenshot",
        'Type "we expect: nothing" into the note',
        "1.5 kg goes into the weight",
        "Type a|b, *c* and <b>d</b>",
        "Letter A is pressed",
    ],
)
def test_an_ordinary_step_keeps_its_text(text):
    assert [(step.kind, step.text) for step in Flow.parse(f"- {text}").steps] == [("do", text)]


def test_a_list_under_a_colon_is_part_of_its_step_and_one_in_an_expected_cell_is_checks(read):
    (step,) = Flow.parse("1. Fill in:\n   - name: Ada\n   - city: Oslo").steps
    assert step.text == "Fill in: name: Ada; city: Oslo"
    flow = read('Action,Expected\nSave,"- it is saved\n- the list\nhas it"', "csv")
    assert [*map(str, flow.steps)] == ["Save", "Expect: it is saved", "Expect: the list has it"]


PIECES = ["\n", "\n", "  ", "- ", "1. ", "# ", "|", "---", '"', ",", ";", ":", "=", "{", "```"]
WORDS = ["Let ", "Open ", "/", "Expect", "Capture ", "Teardown", "Action", "a", "<!--", "-->"]


@given(st.lists(st.sampled_from(PIECES + WORDS) | st.text(max_size=2)).map("".join))
def test_any_text_is_a_flow_or_a_flow_error(tmp_path_factory, text):
    for name, content in (("a.md", text), ("a.csv", text), ("b.csv", f"Action,Expected\n{text}")):
        path = tmp_path_factory.getbasetemp() / name
        path.write_text(content, encoding="utf-8")
        try:
            flow = Flow.read(path)
        except FlowError as error:
            flow = str(error)
        assert name in flow if isinstance(flow, str) else flow.steps + flow.teardown


SENTENCES = st.text(st.characters(categories=["L", "N"], include_characters=' ,;"/{}'), max_size=20)


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "Expect: ", "Optional: ", "Capture n: "]), SENTENCES),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
)
def test_steps_come_back_from_markdown_and_csv(tmp_path_factory, lines, separator):
    flow = Flow("flow", [f"{keyword}see {text}" for keyword, text in lines])
    assert Flow.parse("\n".join(f"- {step}" for step in flow.steps)) == flow
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([["Action", "Expected"], *zip(flow.steps)])
    path = tmp_path_factory.getbasetemp() / "flow.csv"
    path.write_bytes(table.getvalue().encode())
    assert Flow.read(path) == flow


def test_a_folder_gives_its_flows_in_natural_order_and_nothing_else(tmp_path):
    names = "10.md 2.csv sub/1.md setup.md Teardown.md rules.md README.md _draft.md .git/x.md a.png"
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Action\nSave" if name.endswith("csv") else "- Save")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert [flow.name for flow in find_flows([tmp_path, tmp_path / "10.md"])] == ["2", "10", "1"]
    for wrong, cause in [
        ("nowhere", "no such file"),
        ("a.png", r"\.md or"),
        ("setup.md", "no test"),
    ]:
        with pytest.raises(FlowError, match=cause):
            find_flows(tmp_path / wrong)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("- Save" * 1_000_000, "5,000,000 bytes"),
        ("- Save\n" * 100_001, "100,000 lines"),
        (f"|Action{'|Notes' * 200}|\n{'|-' * 201}|\n|Save|", "200 columns"),
    ],
    ids=["bytes", "lines", "columns"],
)
def test_an_oversized_file_is_refused(read, text, says):
    with pytest.raises(FlowError, match=says):
        read(text)


def test_a_header_whose_quote_closes_on_a_later_line_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "flow.csv").write_text('"Action\nSign in",Expected\nSave,Saved\n')
    with pytest.raises(FlowError, match="runs on past its line"):
        Flow.read(file)
