"""Sampling from a real model's logits, beside Hugging Face's own filters."""

import runpy
from pathlib import Path

import lanesort
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

MODEL = "distilbert/distilgpt2"
TEXT = (
    "The old harbour town had not seen so many ships in years. Early on Monday, a fisherman walked down to "
    "the water and found a small wooden box in the sand. Inside there was a letter, a key and a map."
)


@pytest.fixture(scope="module")
def logits():
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        model = transformers.AutoModelForCausalLM.from_pretrained(MODEL)
    except OSError as failure:
        pytest.skip(f"{MODEL} cannot be loaded: {failure}")
    with torch.no_grad():
        return model(**tokenizer(TEXT, return_tensors="pt")).logits[0, -24:]


def warped(logits, temperature=1.0, top_k=0, top_p=1.0, min_p=0.0):
    warpers = [transformers.TemperatureLogitsWarper(temperature)]
    warpers += [transformers.TopKLogitsWarper(top_k)] if top_k else []
    warpers += [transformers.TopPLogitsWarper(top_p)] if top_p < 1 else []
    warpers += [transformers.MinPLogitsWarper(min_p)] if min_p else []
    return transformers.LogitsProcessorList(warpers)(None, logits.double())


@pytest.mark.parametrize(
    "options",
    [
        {"temperature": 0.7},
        {"top_k": 50},
        {"top_p": 0.9},
        {"min_p": 0.05},
        {"temperature": 1.2, "top_k": 1000, "top_p": 0.95, "min_p": 0.001},
    ],
    ids=str,
)
def test_the_kept_sets_are_those_of_hugging_face(logits, options, device: str) -> None:
    wanted = warped(logits, **options)
    kept = wanted.isfinite()

    # A lane counts unless a tie sits at its cut, or the cut moves within the stated errors.
    clear = logits.masked_fill(~kept, torch.inf).amin(1) > logits.masked_fill(kept, -torch.inf).amax(1)
    for sign in (-1, 1):
        nudged = dict(options)
        if "top_p" in options:
            nudged["top_p"] += sign * 1e-5
        if "min_p" in options:
            nudged["min_p"] *= 1 - sign * 1e-4
        clear &= (warped(logits, **nudged).isfinite() == kept).all(1)
    assert clear.sum() >= len(logits) // 2

    probabilities = lanesort.sample_probabilities(logits.to(device), **options).cpu()
    torch.testing.assert_close(probabilities[clear].double(), wanted.softmax(1)[clear], rtol=1e-4, atol=2e-38)
    uniforms = lanesort.uniform(torch.arange(len(logits), device=device))
    tokens = lanesort.sample(logits.to(device), uniforms, **options).cpu()[:, None]
    through = probabilities.double().cumsum(1).gather(1, tokens)[:, 0]
    own = probabilities.gather(1, tokens)[:, 0]
    assert ((own > 0) & (through - own - 1e-5 <= uniforms.cpu()) & (uniforms.cpu() <= through + 1e-5)).all()


def test_ties_in_bfloat16_keep_exactly_k(logits, device: str) -> None:
    narrow = logits.bfloat16()
    assert (warped(narrow, top_k=50).isfinite().sum(1) > 50).any()
    kept = lanesort.sample_probabilities(narrow.to(device), top_k=50).cpu() > 0
    first = narrow.sort(descending=True, stable=True).indices[:, :50]
    assert torch.equal(kept, torch.zeros_like(kept).scatter(1, first, True))


@pytest.mark.usefixtures("logits")
def test_the_example_follows_its_seed() -> None:
    generate = runpy.run_path(str(Path(__file__).parents[2] / "examples/generate_text.py"))["generate"]
    first, again, other = (generate(MODEL, "Once upon a", 6, seed) for seed in (1, 1, 9))
    assert first == again != other
    assert first["greedy"] == other["greedy"] and first["greedy"].startswith("Once upon a time")
