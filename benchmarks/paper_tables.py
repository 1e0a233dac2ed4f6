"""Rebuild the tables of docs/results.md, beside the figures of Yang et al. 2025.

The first source gets every table; the others get Tables 2 to 4. A run that was made before is not repeated.
"""

import argparse
import re
from pathlib import Path
from statistics import mean

import taxofit
from taxofit.choices import DEFAULT_BENCHMARKS
from taxofit.evaluation import analogy
from taxofit.evaluation.loading import load_benchmarks
from taxofit.evaluation.tables import as_markdown
from taxofit.languages.english.wordnet import wordnet
from taxofit.pipeline.comparison import remembered_report

ORDER = ["none", "retrofit", "counter-fit", "attract-repel", "lear", "hierarchy-fit", "lexsub", "df", "df-plus"]
QUESTIONS = {6: "dog canine cat", 7: "child kid mother", 8: "large small long"}
BATS_GROUPS = {"hypernymy": ["L01", "L02", "L03"], "synonymy": ["L07", "L08"], "antonymy": ["L09", "L10"]}
TRANSFORMER_WORDS = 12_000

# The paper's figures for GloVe, BERT and GPT-2, in the order of its methods.
PAPER_METHODS = ["none", "retrofit", "counter-fit", "lear", "hierarchy-fit", "df"]
PAPER = {
    2: {
        "glove": ".37/.22 .50/.31 .55/.41 .71/.69 .79/.75 .78/.76",
        "bert": ".55/.44 .62/.51 .64/.57 .67/.68 .79/.77 .78/.76",
        "gpt": ".54/.47 .62/.54 .65/.60 .70/.69 .80/.77 .79/.76",
    },
    3: {
        "glove": ".28/.46/.34 .55/.52/.36 .52/.52/.37 .96/.88/.85 .88/.74/.58 .97/.88/.82",
        "bert": ".50/.53/.38 .49/.51/.37 .48/.52/.38 .95/.88/.85 .96/.86/.78 .97/.89/.84",
        "gpt": ".41/.53/.37 .52/.52/.37 .36/.48/.35 .96/.89/.85 .96/.86/.78 .97/.88/.83",
    },
    4: {
        "glove": ".81/.43 .89/.41 .79/.38 .82/.54 .88/.56 .81/.40",
        "bert": ".77/.41 .90/.45 .84/.44 .83/.54 .85/.53 .88/.60",
        "gpt": ".76/.42 .92/.42 .83/.41 .81/.53 .84/.52 .89/.61",
    },
}
PAPER_CLASSES = {"hyper": ".69/.56/.62", "ant": ".92/.52/.66", "part_of": ".55/.56/.55", "syn": ".53/.58/.55"}
PAPER_FIRST_ANSWERS = {
    6: "feline feline feline cheetah feline feline",
    7: "dad mom grandmother mothers mom mom",
    8: "short short little slim slim smaller",
}
PAPER_ANALOGY = {
    "none": ".065/.156/.203",
    "retrofit": ".098/?/.153",
    "counter-fit": ".036/?/under .01",
    "lear": ".051/.161/under .01",
    "hierarchy-fit": ".257/.426/under .01",
    "df": ".266/.395/under .01",
}


def figures(*values, digits=2):
    return "/".join("n/a" if value is None else f"{value:.{digits}f}".replace("0.", ".") for value in values)


def after(report, *names):
    scores = [report["scores"][name]["after"] for name in names]
    return "" if None in scores else figures(*scores)


def published(row, method):
    return dict(zip(PAPER_METHODS, row.split(), strict=False)).get(method, "")


def transformer_words(runs, benchmarks):
    """Common words and the benchmarks' own, since a whole vocabulary takes BERT a quarter of an hour on two cores."""
    if not (path := runs / "words.txt").exists():
        runs.mkdir(parents=True, exist_ok=True)
        common = [term for term in wordnet().terms if term.islower() and " " not in term][:TRANSFORMER_WORDS]
        asked = [word for dataset in load_benchmarks(benchmarks, {})[0] for word in dataset.words()]
        path.write_text("\n".join(dict.fromkeys(common + asked)), encoding="utf-8")
    return str(path)


def with_analogies(model):
    def answers(question):
        try:
            return [answer.word for answer in model.analogy(*question.split(), 6, method="3cosadd", exact=True)]
        except taxofit.UnknownWordError:
            return []

    scorings = {"none": analogy.METHODS, "df-plus": ["3cosadd", "default"]}.get(model.report["method"], ["3cosadd"])
    bats = analogy.score_analogies(model, load_benchmarks(["bats"], {})[0][0], scorings)
    return model.report | {"bats": bats, "answers": {question: answers(question) for question in QUESTIONS.values()}}


def tables(sources, lexicons, runs):
    benchmarks = [*DEFAULT_BENCHMARKS, "cogalex5"]

    def run(source, method, benchmarks=benchmarks, analogies=False, **params):
        print(source, method, params, flush=True)
        words = transformer_words(runs, [*DEFAULT_BENCHMARKS, "cogalex5"]) if source.startswith("hf:") else None
        job = {"method": method, "params": params, "benchmarks": benchmarks, "words": words}
        if analogies:
            return remembered_report(runs / "analogies", source, lexicons, with_analogies, **job)
        return remembered_report(runs, source, lexicons, **job)

    main = sources[0]
    reports = {
        source: {method: run(source, method, analogies=source == main) for method in ORDER} for source in sources
    }
    first, found = reports[main], {}

    def cogalex(report, features="after"):
        return report["scores"]["cogalex5"]["details"][features]

    cells = {
        2: lambda report: after(report, "simlex999", "simverb3000"),
        3: lambda report: after(report, "bless", "wbless", "bibless"),
        4: lambda report: figures(
            cogalex(report)["subtask1"], cogalex(report)["subtask2_without_random"], cogalex(report)["subtask2"]
        ),
    }
    for number, cell in cells.items():
        rows = [["Method", *(name for source in sources for name in (Path(source).stem, "paper"))]]
        for method in ORDER:
            rows.append([method])
            for source in sources:
                theirs = next((row for name, row in PAPER[number].items() if name in Path(source).name.lower()), "")
                rows[-1] += [cell(reports[source][method]), published(theirs, method)]
        found[f"table {number}"] = rows

    last = cogalex(reports[sources[-1]]["df"])
    found["table 5"] = [["True relation", *last["classes"], "P/R/F1 without random rows", "paper"]]
    related = [row for name, row in zip(last["classes"], last["confusion"], strict=True) if name != "random"]
    for place, (name, row) in enumerate(zip(last["classes"], last["confusion"], strict=True)):
        predicted = sum(each[place] for each in related)
        scores = row[place] / max(predicted, 1), row[place] / sum(row), 2 * row[place] / (predicted + sum(row))
        found["table 5"].append(
            [name, *map(str, row), figures(*scores) if name in PAPER_CLASSES else "", PAPER_CLASSES.get(name, "")]
        )

    for number, question in QUESTIONS.items():
        found[f"table {number}"] = [["Method", "{} : {} :: {} : ?".format(*question.split()), "paper's first"]] + [
            [method, ", ".join(first[method]["answers"][question]), published(PAPER_FIRST_ANSWERS[number], method)]
            for method in ORDER
        ]

    def bats(report, how="3cosadd"):
        return {name: scores[how]["after"] for name, scores in report["bats"]["categories"].items()}

    found["figure 5"] = [["Method", "/".join(BATS_GROUPS), "paper"]] + [
        [
            method,
            figures(*(mean(map(bats(first[method]).get, group)) for group in BATS_GROUPS.values()), digits=3),
            PAPER_ANALOGY.get(method, ""),
        ]
        for method in ORDER
    ]
    contrastive = run(main, "df", [], analogies=True, antonym_loss="contrastive", antonym_margin=0)
    found["table 9"] = [["Scoring", "Vectors", *bats(contrastive), "mean", "paper's mean"]] + [
        [how, name, *map(figures, [*bats(report, how).values(), mean(bats(report, how).values())]), theirs]
        for how, name, report, theirs in [
            ("3cosadd", "none", first["none"], ".139"),
            ("3cosmul", "none", first["none"], ""),
            ("pairdistance", "none", first["none"], ""),
            ("3cosavg", "none", first["none"], ".119"),
            ("lrcos", "none", first["none"], ".207"),
            ("3cosadd", "df", first["df"], ""),
            ("3cosadd", "df, contrastive antonyms", contrastive, ".340"),
            ("3cosadd", "df-plus", first["df-plus"], ""),
            ("default", "df-plus and its lexicon", first["df-plus"], ""),
        ]
    ]
    ablated = {
        "all three": (first["df"], ""),
        "no hypernyms": (run(main, "df", DEFAULT_BENCHMARKS, hypernyms="none"), "-.06"),
        "no hypernyms or antonyms": (
            run(main, "df", DEFAULT_BENCHMARKS, hypernyms="none", antonyms=False),
            "a further -.08",
        ),
        "none": (first["none"], "a further -.44"),
    }
    found["figure 3"] = [["Relations", "SimLex/SimVerb", "paper's mean change"]] + [
        [name, cells[2](report), theirs] for name, (report, theirs) in ablated.items()
    ]
    undirected = run(main, "df", DEFAULT_BENCHMARKS, direction=False)
    found["figure 4"] = [["Method", "BLESS/WBLESS/BIBLESS", "SimLex/SimVerb"]] + [
        [name, cells[3](report), cells[2](report)]
        for name, report in {"df": first["df"], "df without direction": undirected}.items()
    ]
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--lexicon", action="append", dest="lexicons")
    parser.add_argument("--runs", type=Path, default=Path("taxofit-runs"))
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[1] / "docs" / "results.md")
    arguments = parser.parse_args()
    built = tables(arguments.sources, arguments.lexicons, arguments.runs)
    page = arguments.page.read_text(encoding="utf-8")
    page = re.sub(
        r"(?s)(<!-- ((?:table|figure) \d) -->\n).*?(?=<!-- end -->)",
        lambda mark: mark[1] + as_markdown(built[mark[2]]),
        page,
    )
    arguments.page.write_text(page, encoding="utf-8")
