"""Times the drawing and typesetting of 100 papers of five problems, with keys and solutions."""

from time import perf_counter, process_time

from quizapp.engine import bank
from quizapp.engine.variant import draw
from quizapp.exchange.paper import Paper, PaperProblem, typeset

PAPERS = 100
PROBLEMS = ("normal-mle", "bernoulli-se", "z-cutoff", "wald-p-value", "t-test")
TARGET = 30  # seconds


def run() -> dict[str, float]:
    start, cpu_start = perf_counter(), process_time()
    problems = [bank.load(id) for id in PROBLEMS]
    papers = [
        Paper(number, [PaperProblem(draw(problem, number)) for problem in problems])
        for number in range(1, PAPERS + 1)
    ]
    pdfs = typeset("Midterm exam", papers)
    seconds, cpu = perf_counter() - start, process_time() - cpu_start
    megabytes = len(pdfs.papers + pdfs.keys + pdfs.solutions) / 1e6
    print(
        f"{PAPERS} papers as PDF: {seconds:.1f} s (target {TARGET} s), "
        f"{cpu:.1f} s of CPU, {megabytes:.1f} MB"
    )
    return {"seconds": seconds, "cpu_seconds": cpu, "megabytes": megabytes}
