"""Accuracy, model size and speed on text with markup, links and the other parts of an e-mail."""

import base64
import html
import random
import re
import textwrap
from functools import partial
from typing import Callable, Iterator, NamedTuple, Sequence

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example, list_corpus_names, read_corpus, repeat_to_size
from ..postgres.database import Session, create_scratch_database
from ..postgres.model import FIT, TRAIN, get_model_bytes, prepare_database
from ..report.table import Table, format_duration, format_megabytes, format_percent, format_ratio
from .inference import SCAN_BYTES, SCAN_CORPORA

STARTER = "SELECT connotation_load_starter()"
ATTACHMENT_INTERVAL = 50
ATTACHMENT_BYTES = 30_000

# In these templates {} is the original text. All are model-written.
LINKS = (
    "{} https://t.example/aX3k9QzL",
    "{} http://www.example.com/help/great-offers?id=7",
    "{} www.example.org/p/1184",
)
HTML_WRAPPERS = (
    '<div style="font-family: Arial, sans-serif; color: #222222">{}</div>',
    '<div dir="ltr"><p class="MsoNormal"><span style="font-size:11pt">{}<o:p></o:p></span></p>'
    "<br></div>",
    "<!DOCTYPE html><html><head><style>p {{ margin: 0 }}</style></head><body><!-- body -->"
    '<table width="100%"><tr><td align="left">{}&nbsp;</td></tr></table></body></html>',
)
SIGN_OFFS = (
    "{} Thanks, Jo",
    "{}\nThanks, Jo",
    "{}\n\nKind regards,\nMaria Lopez\nOffice Manager | Bright Ideas Ltd\n+44 20 7946 0000",
    "Hello,\n\n{}\n\nMany thanks in advance\nsam",
    "{}\r\n\r\nBest,\r\nDr. A. Okafor\r\n",
    "{}\n-- \nLee Chan\nWe love making your day wonderful",
    "{}\n\nSent from my iPhone",
    "<p>{}</p><p>Have a great day!<br>Priya</p>",
)
DISCLAIMERS = (
    "{}\n\nThis email and any attachments are confidential and intended solely for the addressee."
    " If you have received it in error, please notify the sender and delete it.",
    "{} CONFIDENTIALITY NOTICE: The contents of this message may be legally privileged. Any"
    " unauthorized use or disclosure is prohibited.",
    "{}\nIf you are not the intended recipient, you must not copy, distribute\nor act on this"
    " message. We accept no liability for damage caused by\nany virus.",
    "{}\n\nPlease consider the environment before printing this e-mail.",
    "CAUTION: This email originated from outside the organization.\n\n{}",
)
_QUOTED_TEXT = (
    "Your new card has been sent and should arrive within five days. You can top up by transfer,"
    " and we are sorry that the exchange rate on your cash withdrawal was wrong."
)
QUOTED_REPLIES = (
    "{}\n\nOn Mon, 4 Jan 2027 at 09:12, Support <help@example.com> wrote:\n"
    + textwrap.indent(textwrap.fill(_QUOTED_TEXT), "> "),
    "{}\n\n> " + _QUOTED_TEXT,
    "> " + _QUOTED_TEXT + "\n\n{}",
    "{}\n\n-----Original Message-----\nFrom: Support\nSent: Monday\n\n" + _QUOTED_TEXT,
    "{}\r\n________________________________\r\nFrom: Support <help@example.com>\r\n"
    "Sent: 04 January 2027 09:12\r\nTo: Jo\r\nSubject: Your card\r\n\r\n" + _QUOTED_TEXT,
    "{} On Jan 4, 2027, at 9:12 AM, Support wrote: " + _QUOTED_TEXT,
    '<div>{}</div><div class="gmail_quote"><div>On Mon, Jan 4, 2027 Support wrote:<br></div>'
    f"<blockquote><p>{_QUOTED_TEXT}</p></blockquote></div>",
)

Transform = Callable[[str], str]


def _fill_templates(templates: Sequence[str]) -> list[Transform]:
    return [partial(_fill_template, template) for template in templates]


def _fill_template(template: str, body: str) -> str:
    return template.format(html.escape(body) if template.startswith("<") else body)


def _substitute(pattern: str, *replacements: str) -> list[Transform]:
    return [partial(re.compile(pattern).sub, replacement) for replacement in replacements]


class Change(NamedTuple):
    """A kind of change to the test texts, with one transform for each style."""

    name: str
    styles: Sequence[Transform]


class Experiment(NamedTuple):
    corpus: str
    model: str
    training_sql: str
    changes: Sequence[Change]


LINK = Change("link", _fill_templates(LINKS))
EMPHASIS = Change("emphasized not", _substitute(r"\bnot\b", "*not*", "<b>not</b>", "__not__"))
APOSTROPHE = Change("escaped apostrophe", _substitute(r"(?<=\w)'(?=\w)", "&#39;", "&rsquo;", "''"))
SIGN_OFF = Change("sign-off", _fill_templates(SIGN_OFFS))
HTML = Change("HTML", _fill_templates(HTML_WRAPPERS))
DISCLAIMER = Change("disclaimer", _fill_templates(DISCLAIMERS))
QUOTED_REPLY = Change("quoted reply", _fill_templates(QUOTED_REPLIES))
ARABIC_MARKS = Change(
    "tatweel or diacritics",
    _substitute("([\u0628-\u063a\u0641-\u064a])", "\\1\u0640\u0640", "\\1\u064e"),
)

EXPERIMENTS = (
    Experiment("airline", "starter", STARTER, [LINK, SIGN_OFF]),
    Experiment("uci_sentences", "starter", STARTER, [EMPHASIS, APOSTROPHE, SIGN_OFF, HTML]),
    Experiment("uci_sentences", "counts", TRAIN, [EMPHASIS, APOSTROPHE, SIGN_OFF, HTML]),
    Experiment("banking77", "fitted", FIT, [DISCLAIMER, QUOTED_REPLY]),
    Experiment("umsab_ar", "counts", TRAIN, [ARABIC_MARKS]),
)


def benchmark_raw_text(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Raw text",
        "Accuracy in percent, by top-1 prediction, on the test texts as they are and after a"
        " change, which is made in several styles.",
        ["change", "corpus", "model", "styles", "clean", "mean", "worst style"],
    )
    for experiment in EXPERIMENTS:
        if corpus := _find_corpus(config, experiment.corpus):
            _run_experiment(experiment, corpus, table)
    if table.rows:
        yield table
    if corpus := _find_corpus(config, "sms_spam"):
        yield _measure_attachments(corpus)


def benchmark_preprocess(config: BenchmarkConfig) -> Iterator[Table]:
    yield _measure_scan_overhead(config)
    yield _measure_throughput(config)


def _find_corpus(config: BenchmarkConfig, name: str) -> Corpus | None:
    if name in (config.selected_corpora or list_corpus_names(config.directory)):
        return read_corpus(config.directory / name)
    config.report_skipped(f"raw_text on {name}", "the corpus is missing or not selected")
    return None


def _transform_examples(examples: Sequence[Example], transform: Transform) -> list[Example]:
    return [Example(transform(body), label) for body, label in examples]


def _measure_accuracy(session: Session, examples: Sequence[Example]) -> float:
    session.load_table("changed", examples)
    accuracy = session.fetch_value(
        "SELECT avg((connotation_classify(body, threshold => 0) IS NOT DISTINCT FROM label)::int)"
        " FROM changed"
    )
    session.execute("DROP TABLE changed")
    return float(accuracy)


def _run_experiment(experiment: Experiment, corpus: Corpus, table: Table) -> None:
    with prepare_database(corpus) as session:
        if experiment.training_sql == STARTER:
            session.execute("SELECT connotation_drop('default')")  # restores the default labels
        session.execute(experiment.training_sql)
        clean_accuracy = _measure_accuracy(session, corpus.test)
        for change in experiment.changes:
            accuracies = [
                _measure_accuracy(session, _transform_examples(corpus.test, style))
                for style in change.styles
            ]
            table.add_row(
                change.name,
                corpus.name,
                experiment.model,
                str(len(accuracies)),
                format_percent(clean_accuracy),
                format_percent(sum(accuracies) / len(accuracies)),
                format_percent(min(accuracies)),
            )


def _attach_file(body: str, generator: random.Random) -> str:
    data = generator.randbytes(ATTACHMENT_BYTES + generator.randrange(100))
    return f"{body}\n\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(data).decode()}"


def _measure_attachments(corpus: Corpus) -> Table:
    table = Table(
        "Attachments",
        f"Size of a model trained on {corpus.name}, when one text in {ATTACHMENT_INTERVAL} has a"
        f" base64 attachment of {ATTACHMENT_BYTES // 1000} kB.",
        ["training texts", "size"],
    )
    generator = random.Random(1)
    attached = [
        Example(body if index % ATTACHMENT_INTERVAL else _attach_file(body, generator), label)
        for index, (body, label) in enumerate(corpus.train)
    ]
    for name, examples in (("clean", corpus.train), ("with attachments", attached)):
        with prepare_database(Corpus(corpus.name, examples, corpus.test), TRAIN) as session:
            table.add_row(name, format_megabytes(get_model_bytes(session)))
    return table


def _measure_scan_overhead(config: BenchmarkConfig) -> Table:
    table = Table(
        "Cost of preprocessing",
        "Time per text of a repeated scan, with every step and with none.",
        ["corpus", "every step", "none", "cost"],
    )
    scan = "SELECT count(connotation_classify(body, %s)) FROM test"
    for corpus in config.report_progress("preprocess", config.load_corpora(*SCAN_CORPORA)):
        test = repeat_to_size(corpus.test, config.scale_size(SCAN_BYTES))
        with prepare_database(Corpus(corpus.name, corpus.train, test), TRAIN) as session:
            session.execute(
                "SELECT connotation_create('plain', labels => %s, locale => %s,"
                " preprocess => '{}')",
                corpus.labels,
                corpus.locale,
            )
            session.execute("SELECT count(connotation_train(body, label, 'plain')) FROM train")
            scans = [partial(session.time_statement, scan, name) for name in ("default", "plain")]
            measure_medians(1, *scans)  # loads the models
            with_steps, without_steps = measure_medians(config.repeats, *scans)
        table.add_row(
            corpus.name,
            format_duration(with_steps / len(test)),
            format_duration(without_steps / len(test)),
            format_ratio(with_steps / without_steps),
        )
    return table


def _measure_throughput(config: BenchmarkConfig) -> Table:
    table = Table(
        "Preprocessing throughput",
        "A scan with connotation_preprocess, including PostgreSQL's cost per row. Each document"
        " has four texts of the corpus, in the styles of the raw_text benchmark.",
        ["documents", "bytes each", "MB/s"],
    )
    bodies = [example.body for example in config.load_corpora("banking77")[0].test]
    groups = list(zip(*(bodies[first::4] for first in range(4))))
    documents = {
        "HTML": [
            "\n".join(_apply_style(HTML, index, body) for body in group)
            for index, group in enumerate(groups)
        ],
        "e-mail": [
            _apply_style(QUOTED_REPLY, index, _apply_style(SIGN_OFF, index, "\n\n".join(group)))
            for index, group in enumerate(groups)
        ],
    }
    with create_scratch_database() as session:
        for name, texts in documents.items():
            examples = repeat_to_size(
                [Example(text, "") for text in texts], config.scale_size(4 * SCAN_BYTES)
            )
            session.load_table("documents", examples)
            scan = "SELECT count(connotation_preprocess(body)) FROM documents"
            (seconds,) = measure_medians(config.repeats, partial(session.time_statement, scan))
            size = sum(len(example.body.encode()) for example in examples)
            table.add_row(name, str(size // len(examples)), f"{size / seconds / 1e6:.0f}")
            session.execute("DROP TABLE documents")
    return table


def _apply_style(change: Change, index: int, body: str) -> str:
    return change.styles[index % len(change.styles)](body)
