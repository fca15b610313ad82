"""Continues a prompt in four ways at once, with lanesort as the sampler of a Hugging Face model.

It needs PyTorch and Transformers, and downloads the model on its first run."""

import argparse

import lanesort
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

# The temperature, top-k, top-p and min-p of each request
REQUESTS = {
    "greedy": (0.0, 0, 1.0, 0.0),
    "top-k": (0.8, 50, 1.0, 0.0),
    "top-p": (0.9, 0, 0.9, 0.0),
    "min-p": (1.0, 0, 1.0, 0.1),
}


def generate(model_name: str, prompt: str, steps: int, seed: int) -> dict[str, str]:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForCausalLM.from_pretrained(model_name).to(device)
    temperature, top_k, top_p, min_p = (
        torch.tensor(column, device=device) for column in zip(*REQUESTS.values(), strict=True)
    )
    seeds = seed + torch.arange(len(REQUESTS), device=device)

    # A server would keep the model's cache between steps. This runs the whole text each time.
    texts = torch.tensor([tokenizer.encode(prompt)] * len(REQUESTS), device=device)
    with torch.inference_mode():
        for step in range(steps):
            tokens = lanesort.sample(
                model(texts).logits[:, -1],
                lanesort.uniform(seeds, step),
                temperature=temperature,
                top_k=top_k,
                top_p=top_p,
                min_p=min_p,
            )
            texts = torch.cat([texts, tokens[:, None]], 1)
    return dict(zip(REQUESTS, tokenizer.batch_decode(texts), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The lighthouse keeper opened the door and")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name on the hub, or a folder")
    parser.add_argument("--steps", type=int, default=30, help="how many tokens to add")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name, text in generate(given.model, given.prompt, given.steps, given.seed).items():
        print(f"{name}: {text!r}")


if __name__ == "__main__":
    main()
