"""A result with every kind of block, holding text that each format could mistake for its own."""

from attrs import frozen

from sp_reasoner.views import document as blocks
from sp_reasoner.views.result import Result

AWKWARD = ["<b>&", "[red]", ":bird:", "#N", "a_b%", r"\input{x}", "$x$", "=1+1", "_a--b", "~^|'\""]
FOREIGN = ["größe", "łódź", "λ", "λόγος", "¬a∧b", "≠", "⊤", "огонь", "火事", "x\u0301", "🐦", "אש"]


@frozen
class Shown(Result):
    section: blocks.Section
    rows: tuple = ()

    def to_json(self):
        return {"rows": list(self.rows)}

    def records(self):
        return list(self.rows)

    def document(self):
        return self.section


def showing(*shown, title="Title"):
    return Shown(blocks.Section(title, shown))


def diagram_of(symbols):
    """Every symbol is inferred, but for the first, which is observed and matched."""
    columns = list(range(len(symbols)))
    return blocks.Diagram(symbols, [[0], columns, columns[1::2]], caption=" ".join(symbols[:3]))


def plot_of(symbols):
    curves = [
        blocks.Curve(symbol, [1, 10, 100, 1000], [0.1, 0.3, None if k else 0.4, k / len(symbols)])
        for k, symbol in enumerate(symbols)
    ]
    return blocks.Plot(symbols[0], symbols[1], symbols[2], curves, log_x=True)


def everything(symbols):
    text = " ".join(symbols)
    table = blocks.Table([text, "p"], [[symbol, 10.0**-k] for k, symbol in enumerate(symbols)])
    return showing(
        table,
        blocks.Paragraph(text),
        blocks.Paragraph(text, "warning"),
        blocks.Section(
            symbols[1],
            [
                blocks.Bars(text, [(symbols[0], 0.33), ("maxent", 0.9), ("x", None)], (0.5, 0.95)),
                blocks.Details(text, [blocks.Paragraph("folded away"), diagram_of(symbols)]),
                blocks.Bullets(symbols, text),
                blocks.Verbatim("\n  ".join(symbols)),
                diagram_of(symbols),
                plot_of(symbols),
            ],
        ),
        title=text,
    )


def parse_of(words):
    """A balanced parse in Wolff's style, with a row for each word and each phrase."""
    symbols, rows = [], [[]]

    def column(symbol):
        symbols.append(symbol)
        return len(symbols) - 1

    def phrase(span):
        name = "W" if len(span) == 1 else f"P{len(span)}"
        row = [column(name), column(str(len(rows)))]
        rows.append(row)
        if len(span) == 1:
            row.append(column(span[0]))
            rows[0].append(row[-1])
        else:
            row += [*phrase(span[: len(span) // 2]), *phrase(span[len(span) // 2 :])]
        row.append(column(f"#{name}"))
        return row[0], row[-1]

    phrase(words)
    return blocks.Diagram(symbols, rows, "A long parse")
