import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.convert.source_code import definition_sections
from web_fetch_mcp.errors import BadInput
from web_fetch_mcp.retrieval.sections import by_name

PYTHON = '''import os

# Why it is cached.
@cached(
    size=3,
)
def check_output(
    command,
) -> str:
    text = """
def not_a_definition():
"""
# A comment at the margin.
    return text
    # The last line.

class Popen:
    def wait(self): pass

    async def close(self):
        pass
LIMIT = 3
'''
# In each, « and » stand around the definition that is asked for.
CASES = [
    ("py", "stop", "def start():\n    pass\n«def stop():\n    pass\n»"),
    ("c", "start", "int start(void);\n\n«/* Starts. */\nstatic int\nstart(int a,\n  int b)\n{\n#if X\n  if (a) {\n"
     "    puts(\"}\");\n  }\n#endif\nout:\n  return '}';\n}\n»\nint limit = 3;\n"),
    ("cpp", "Pump::stop", "namespace a {\n\n«std::vector<int> Pump::stop(int a) const {\n  go();\n}\n»\n}\n"),
    ("hpp", "Pump", "«template <class T>\nclass Pump : public Base {\npublic:\n  int a;\n};\n»int b;\n"),
    ("java", "Pump.run", "public class Pump {\n  «@Override\n  public <T> List<T> run(int a) throws Bad {\n"
     "    new Thread(a) {\n    };\n  }\n»  int b;\n}\n"),
    ("cs", "Run", "class Pump\n{\n    «[Test]\n    public async Task<int> Run()\n    {\n    }\n»}\n"),
    ("go", "Pump.Stop", "func stop() {}\n\n«// Stop stops.\nfunc (p *Pump[T]) Stop() {\n\ts := `\n}\n`\n}\n»var a\n"),
    ("go", "parse", "func Parse() {}\n«func parse() {\n}\n»"),
    ("rs", "Pump::fmt", "impl<'a> fmt::Debug for Pump<'a> {\n    «#[inline]\n    pub(crate) fn fmt<T>(a: &'a T) -> R\n"
     "    where\n        T: X,\n    {\n        '{'\n    }\n»}\n"),
    ("js", "stop", "go(function () {\n});\n«export const stop = async (a) => {\n  return `\nx`;\n};\n»stop();\n"),
    ("ts", "Pump.run", "export class Pump<T> extends A {\n  «private async run(a: T): Promise<void> {\n  }\n»}\n"),
    ("php", "run", "<?php\nclass Pump\n{\n    «public static function run($a): int\n    {\n    }\n»}\n"),
    ("kt", "run", "class Pump {\n    «suspend fun <T> run(a: T) {\n        each(a) {\n        }\n    }\n»}\n"),
    ("rb", "Pump.dry?",
     "class Pump\n  «def self.dry?\n    a = <<~X\nb\n    X\n  rescue Bad\n    1\n  end\n»  private\nend\n"),
    ("sh", "stop", "«stop() {\n  case $# in\n    a) cat <<EOF\n}\nEOF\n  ;;\n  esac\n}\n»stop\n"),
]  # fmt: skip


def definition(text, extension, name):
    section = by_name(definition_sections(text, f"https://example.org/a.{extension}?v=1"), name)
    return text[section.start : section.end]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("extension", "name", "marked"), CASES, ids=[f"{case[0]}-{case[1]}" for case in CASES])
def test_a_definition_is_whole_and_alone(extension, name, marked, line_end):
    marked = marked.replace("\n", line_end)
    expected = marked[marked.index("«") + 1 : marked.index("»")]
    assert definition(marked.replace("«", "").replace("»", ""), extension, name).lstrip(" ") == expected


@pytest.mark.parametrize("name", ["check_output", "check_output()", "def check_output"])
def test_a_python_function_has_its_comments_and_decorators(name):
    assert definition(PYTHON, "py", name) == PYTHON[PYTHON.index("# Why") : PYTHON.index("\nclass")]


def test_definitions_through_the_server(server, site):
    url = site.add("/subprocess.py", PYTHON, "text/x-python")
    assert server.fetch(url, section="wait").body == "    def wait(self): pass\n"
    outline = [line.partition(" (")[0] for line in server.fetch(url, mode="outline").body.splitlines()]
    assert outline == ["- check_output", "- Popen", "  - Popen.wait", "  - Popen.close"]
    assert "as `query`" in server.fetch(site.add("/a.ml", "let stop () = 1", "text/plain"), section="stop").error


def test_two_definitions_of_one_name_are_listed_with_their_lines():
    with pytest.raises(BadInput, match=r"stop \(#L2-L3, .*stop \(#L5, "):
        definition("if a:\n  def stop():\n    pass\nelse:\n  def stop(): pass\n", "py", "stop")


PIECES = ["def a(", "class B", "fn c", "int d()", "\n", "\n  ", "\r", "\n@e", *"{}()'\"`#:\\", "/*", "//", "<<X"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([case[0] for case in CASES]))
def test_any_text_gives_sections_in_order_and_within_it(text, extension):
    sections = definition_sections(text, f"https://example.org/a.{extension}")
    assert all(0 <= section.start < section.end <= len(text) for section in sections)
    assert [section.start for section in sections] == sorted(section.start for section in sections)
