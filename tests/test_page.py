"""The HTML report, in Chromium."""

import os
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ONE_CHECK, becomes, commit_all, findings, require, run, write

LEFT = "A::~A() { CHECK(a); }\n"
DEEP = "src/kernels/a_folder_with_a_long_name_that_does_not_fit/and_one_more_of_those"
PROJECT = {
    "done/a.cc": becomes(ONE_CHECK * 9),
    "src/main.cc": ONE_CHECK,
    "src/core/a.cc": ONE_CHECK * 2 + LEFT,
    "src/core/io/b.cc": ONE_CHECK + LEFT,
    f"{DEEP}/convolution_forward_kernel.cc": ONE_CHECK,
    "src/core2/c.cc": LEFT,
    "tools/d.cc": ONE_CHECK + "void g() { CHECK(b); }  // macromigrate: ignore\n",
}
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    require(path and find_spec("playwright"), "Chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def open_report(browser):
    """Also checks that the page asks for nothing but itself, and meets no error."""
    requests, errors = set(), []

    def open_(files, *words, **options):
        write(files)
        run("report", "-o", "report.html", *words)
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", errors.append)
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_
    for context in browser.contexts:
        context.close()
    assert (requests, errors) == ({Path("report.html").absolute().as_uri()}, [])


def folder(page, name):
    return page.get_by_role("treeitem", name=re.compile(f"^{re.escape(name).replace('/', '.')}:"))


def rows(page):
    return [" ".join(row.split()) for row in page.get_by_role("treeitem").all_inner_texts()]


def view(page):
    """What the controls say, and what the list holds."""
    chosen = page.locator("[aria-selected=true] .name").inner_text()
    listed = page.locator(".check").count()
    return chosen, page.input_value("#status"), page.input_value("#filter"), listed


def is_on_screen(page, selector):
    box = page.locator(selector).first.bounding_box()
    controls = page.locator("#controls").bounding_box()
    return controls["y"] + controls["height"] <= box["y"] < page.viewport_size["height"] - 50


def test_folders_are_a_tree_with_totals_and_the_most_work_first(open_report):
    page = open_report(PROJECT)
    assert page.inner_text(".folder.heading").split()[-3:] == ["Done", "Rewritable", "Manual"]
    assert rows(page) == ["All folders 50% 6 3", "src 0% 5 3", "tools 0% 1 0", "done 100% 0 0"]
    folder(page, "src").click()
    assert [row.split()[0] for row in rows(page)[2:6]] == ["core", "core2", DEEP[4:], "main.cc"]
    folder(page, "core").click()
    assert page.locator("h3").all_inner_texts() == ["src/core/a.cc", "src/core/io/b.cc"]
    folder(page, "src").locator(".twisty").click()
    assert (len(rows(page)), page.locator(".check").count()) == (4, 5)


def test_a_view_is_in_the_address_and_each_choice_keeps_the_others(open_report):
    page = open_report(PROJECT)
    page.select_option("#status", "manual")
    folder(page, "src").click()
    folder(page, "core").click()
    page.click("[id='reason:in-destructor']")
    page.locator("#filter").press_sequentially("io/b")
    narrowest = ("core", "in-destructor", "io/b", 1)
    assert view(page) == narrowest
    page.reload()
    assert view(page) == narrowest
    link = page.url
    for earlier in [
        ("core", "in-destructor", "", 2),
        ("core", "manual", "", 2),
        ("src", "manual", "", 3),
        ("All folders", "manual", "", 3),
        ("All folders", "", "", 9),
    ]:
        page.go_back()
        assert view(page) == earlier
    page.goto(link)
    assert view(page) == narrowest


def test_an_address_from_an_older_report_shows_the_way_back(open_report):
    page = open_report(PROJECT)
    page.goto(page.url + "#folder=gone/%E0%A4&status=constructor")
    page.get_by_text("Show all checks").click()
    assert view(page) == ("All folders", "", "", 9)


def test_a_row_gives_advice_and_its_reason_is_searched(open_report):
    page = open_report(PROJECT)
    page.fill("#filter", "ENDS the process")
    assert page.inner_text("#count") == "3 checks in 3 files"
    assert "Close() method" in page.locator(".check").first.inner_text()
    assert rows(page) == ["All folders 50% 0 3", "src 0% 0 3"]
    page.fill("#filter", "nowhere")
    assert "No check matches." in page.inner_text("#checks")


def test_the_keyboard_reaches_the_filter_first_and_the_tree_is_one_stop(open_report):
    page = open_report(PROJECT)
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "filter"
    for key in "Tab Tab Tab ArrowDown ArrowRight ArrowRight Enter".split():
        page.keyboard.press(key)
    assert view(page) == ("core", "", "", 5)
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "reason:in-destructor"


def test_filtering_while_scrolled_shows_the_first_match(open_report):
    page = open_report({"a.cc": ONE_CHECK * 80})
    page.click("#more")
    assert (page.locator(".check").count(), page.is_visible("#more")) == (80, False)
    page.keyboard.press("Shift+Tab")
    page.fill("#filter", "check_gt")
    assert is_on_screen(page, ".check")


def test_on_a_phone_paths_are_whole_and_only_a_tap_on_a_file_leaves_the_tree(open_report):
    page = open_report(PROJECT, viewport=PHONE, has_touch=True)
    for name in ("src", DEEP[4:]):
        folder(page, name).scroll_into_view_if_needed()
        before = page.evaluate("scrollY")
        folder(page, name).tap()
        assert page.evaluate("scrollY") == before
    page.get_by_role("button", name="Show 1 check").tap()
    assert is_on_screen(page, ".check")
    folder(page, "convolution_forward_kernel.cc").tap()
    assert is_on_screen(page, ".check")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator(".name, h3").evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"a.cc": becomes(ONE_CHECK * 500), "b.cc": ONE_CHECK * 2},
            "99% migrated: 500 of 502 checks, 2 to go",
        ),
        ({"a.cc": becomes(ONE_CHECK), "b.cc": ONE_CHECK * 200}, "<1% migrated"),
        ({"a.cc": becomes(ONE_CHECK)}, "100% migrated"),
        ({"a.cc": "int x;\n"}, "No checks were found in 1 file."),
        ({}, "No checks were found in 0 files."),
    ],
    ids=["almost", "barely", "finished", "no check", "no file"],
)
def test_the_headline_does_not_flatter(open_report, files, said):
    assert open_report(files).inner_text("#progress").startswith(said)


def test_what_is_not_counted_is_named(open_report):
    own = "#define ACME_CHECK(x) Fail(x)\nvoid f() { ACME_CHECK(1); ACME_CHECK(2); }\n"
    page = open_report({"a.cc": own, "bad.cc": ONE_CHECK.encode("utf-16"), "third_party/b.cc": ONE_CHECK})
    assert re.search("ACME_CHECK: 2 uses, defined in a.cc.*docs/own-macros.md", page.text_content("#unread"))
    assert "bad.cc: it is UTF-16" in page.text_content("#failures")
    assert "1 excluded file passed over" in page.inner_text("#stamp")


def test_a_handed_off_task_has_a_command_that_does_just_that_piece(open_report):
    files = {"it's here/a.cc": ONE_CHECK + LEFT, "it's here/apart/b.cc": ONE_CHECK, "other/c.cc": ONE_CHECK}
    page = open_report(files, "--to", "torch", "it's here/a.cc", "other")
    folder(page, "it's here").click()
    page.click("#hand-off")
    task = page.input_value("#task")
    assert (
        "file:" not in task
        and "`report.html#folder=it" in task
        and "- [ ] `it's here/a.cc:4`" in task
        and "Close() method" in task
    )
    page.click("#copy")
    page.keyboard.press("Escape")
    page.press("#filter", "Control+V")
    assert page.input_value("#filter").split() == task.split()
    run(*shlex.split(re.search("Run `macromigrate (.*?)`", task)[1]))
    assert "TORCH_CHECK" in Path("it's here/a.cc").read_text()
    assert [path for path, _, reason in findings() if not reason] == ["it's here/apart/b.cc", "other/c.cc"]


def hand_off(page, address):
    page.goto(f"{page.url.partition('#')[0]}#{address}")
    page.click("#hand-off")
    task = page.input_value("#task")
    page.keyboard.press("Escape")
    return task


def assert_command_keeps_its_promise(task, expected, cwd="."):
    command, promised = re.search(r"Run `macromigrate (.*?)` for the (\d+) rewritable", task).groups()
    assert int(promised) == expected
    assert f"Rewrote {expected} check" in run(*shlex.split(command), cwd=cwd).stderr
    return command


@pytest.mark.parametrize(
    ("address", "rewritten", "paths"),
    [
        ("folder=src/core", 3, "src/core"),
        ("filter=src/core/io", 1, "src/core/io"),
        ("filter=a.cc:2", 2, "src/core/a.cc"),
        ("folder=src&filter=main.cc", 1, "src/main.cc"),
        ("status=rewritable", 6, "."),
    ],
)
def test_a_handed_off_command_rewrites_what_its_task_promised(open_report, address, rewritten, paths):
    task = hand_off(open_report(PROJECT), address)
    assert assert_command_keeps_its_promise(task, rewritten) == f"apply {paths}"
    assert ("1 of those are outside this view" in task) == ("a.cc:2" in address)


@pytest.mark.parametrize("reported", [".", "lib"])
def test_a_handed_off_folder_gets_the_repairs_that_it_needs_elsewhere(open_report, reported):
    unit = '#include "../lib/a.h"\n#define DISABLE_COPY_AND_ASSIGN(T)\n' + ONE_CHECK.replace("f(", "g(")
    page = open_report({"CMakeLists.txt": "", "lib/a.h": ONE_CHECK * 2, "app/main.cc": unit}, reported)
    assert_command_keeps_its_promise(hand_off(page, "folder=lib"), 2)
    assert re.search("#undef.*CHECK_GT", Path("app/main.cc").read_text(), re.S)


def test_a_report_from_another_folder_hands_off_a_command_for_the_project_s_own(open_report, project):
    write({**PROJECT, "CMakeLists.txt": "", "ci/torch.toml": 'to = "torch"'})
    (project.parent / "elsewhere").mkdir()
    os.chdir("../elsewhere")
    words = ["../project", "--config", "../project/ci/torch.toml", "--exclude", "../project/src/core/io"]
    task = hand_off(open_report({}, *words), "folder=src/core")
    assert "Paths start at the folder `project`" in task
    assert_command_keeps_its_promise(task, 2, cwd=project)
    assert "TORCH_CHECK" in (project / "src/core/a.cc").read_text()


def test_a_check_that_is_kept_on_purpose_is_no_task(open_report):
    page = open_report(PROJECT)
    task = hand_off(page, "filter=tools")
    assert task.startswith("## Migrate 1 check in") and "ignored" not in task
    page.select_option("#status", "kept")
    assert not page.is_visible("#hand-off")


def test_a_folder_in_the_address_may_be_spelled_in_any_usual_way(open_report):
    page = open_report(PROJECT)
    for spelling in ("src/core/", "./src/core", "src\\core"):
        page.goto(f"{page.url.partition('#')[0]}#folder={spelling}")
        assert view(page) == ("core", "", "", 5)
    page.goto(f"{page.url.partition('#')[0]}#folder=src/cor")
    assert "no folder or file “src/cor”" in page.inner_text("#checks")


def test_the_focus_survives_a_chip_and_show_more(open_report):
    page = open_report({"a.cc": ONE_CHECK * 60})
    page.select_option("#status", "rewritable")
    page.press("#chips button", "Enter")
    assert page.evaluate("document.activeElement.id") == "count"
    page.press("#more", "Enter")
    assert page.evaluate("document.activeElement.innerText").startswith("Line 152")


def test_search_passes_over_the_rewrite_and_printing_has_every_row(open_report):
    page = open_report({"a.cc": ONE_CHECK * 60, "common/b.cc": ONE_CHECK})
    page.pdf()
    assert page.locator(".check").count() == 61
    page.fill("#filter", "common")
    assert page.inner_text("#count") == "1 check in 1 file"


def test_a_report_of_changed_lines_says_so(open_report):
    commit_all()
    assert "changed since HEAD" in open_report(PROJECT, "--since", "HEAD").inner_text("#limit")


def test_handlers_are_listed_and_a_wrapper_s_uses_count_as_migrated(open_report):
    wrapper = becomes("#define CUDA_CHECK(c) do { CHECK_EQ(c, 0); } while (0)\n")
    uses = "void g() { CUDA_CHECK(a()); CUDA_CHECK(b()); }\nvoid h() { try { k(); } catch (...) {} }\n"
    page = open_report({"cuda.h": wrapper, "a.cc": uses, "b.cc": ONE_CHECK})
    assert "3 of 4 checks" in page.inner_text("#progress")
    assert "a.cc:2" in page.text_content("#dependants-0")


def test_source_text_and_names_stay_text(open_report):
    markup = "</script><img src=x onerror=alert(1)><!--/*script*/"
    page = open_report(
        {"__proto__/<img src=y>&#%.py": f"assert x, '{markup}'\n", "b.cc": b"CHECK(a);  // \xb5\n"}
    )
    folder(page, "__proto__").click()
    folder(page, "<img src=y>&#%.py").click()
    page.reload()
    assert markup in page.inner_text(".check")
    assert (page.locator(".check").count(), page.locator("img").count()) == (1, 0)


# The colour of each piece of text, and of the nearest background behind it.
COLOURS = """all => all.filter(it => [...it.childNodes].some(node => node.data?.trim())).map(it => {
  let behind = it;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  return [getComputedStyle(it).color, getComputedStyle(behind).backgroundColor];
})"""


def luminance(colour):
    parts = (int(part) / 255 for part in re.findall(r"\d+", colour))
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks_for(open_report, scheme):
    page = open_report(PROJECT, color_scheme=scheme)
    pairs = set(map(tuple, page.locator("body *:visible").evaluate_all(COLOURS)))
    assert len(pairs) > 8
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_ten_thousand_checks_open_with_only_a_screenful_drawn(open_report):
    page = open_report({f"m{number % 20}/f{number}/a.cc": ONE_CHECK * 25 for number in range(400)})
    assert page.inner_text("#count") == "10,000 checks in 400 files"
    assert page.locator("*").count() < 1500
