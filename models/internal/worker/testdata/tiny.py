"""Builds tiny models with random weights in a folder, and notes what the libraries answer with them."""

import json
import random
import sys
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = "taxes rose fell by ten percent thank you all good night Zoë user assistant"
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS.split()]
TEXTS = ["taxes rose by ten percent", "thank you", "Zoë fell", "good night Zoë thank you all good night"]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }} [SEP] {% endfor %}"
    "{% if add_generation_prompt %}assistant {% endif %}"
)
THINKING = "{% if enable_thinking is true %}good night {% elif enable_thinking is false %}all {% endif %}"
SPECIAL = {"vocab_size": len(VOCABULARY), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 32,
    **SPECIAL,
}


def save(folder: Path, model: hf.PreTrainedModel, template: str | None = None) -> tuple[Any, Any]:
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(VOCABULARY)}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=words,
        pad_token="[PAD]",
        bos_token="[CLS]",
        eos_token="[SEP]",
        model_max_length=32,
        chat_template=template,
    )
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return model.eval(), tokenizer


def bert(*labels: str) -> hf.BertConfig:
    return hf.BertConfig(**SHAPE, id2label=dict(enumerate(labels)), initializer_range=0.3)


def encoders(root: Path) -> dict[str, object]:
    save(root / "encoder", hf.BertModel(hf.BertConfig(**SHAPE)))
    nli = bert("contradiction", "neutral", "entailment")
    classify = hf.pipeline("text-classification", **parts(save(root / "nli", hf.BertForSequenceClassification(nli))))
    ranker, tokenizer = save(root / "ranker", hf.BertForSequenceClassification(bert("score")))
    tagger = hf.BertForTokenClassification(bert("O", "B-PER", "I-PER", "B-NUM", "I-NUM"))
    tag = hf.pipeline("ner", aggregation_strategy="simple", **parts(save(root / "tagger", tagger)))

    def entity(text: str, found: dict[str, Any]) -> dict[str, object]:
        start, end = (len(text[: found[edge]].encode()) for edge in ("start", "end"))
        return {"Label": found["entity_group"], "Start": start, "End": end}

    def classes(given: object) -> dict[str, float]:
        return {found["label"]: found["score"] for found in classify([given], top_k=None)[0]}

    return {
        "Classes": [classes(text) for text in TEXTS],
        "PairClasses": [classes({"text": TEXTS[0], "text_pair": text}) for text in TEXTS],
        "Scores": [ranker(**tokenizer(TEXTS[0], text, return_tensors="pt")).logits.item() for text in TEXTS],
        "Entities": [[entity(text, found) for found in tag(text)] for text in TEXTS],
    }


def parts(saved: tuple[Any, Any]) -> dict[str, Any]:
    return {"model": saved[0], "tokenizer": saved[1], "device": "cpu"}


def generators(root: Path) -> dict[str, object]:
    causal, tokenizer = save(
        root / "causal", hf.LlamaForCausalLM(hf.LlamaConfig(**SHAPE, initializer_range=0.3)), TEMPLATE
    )
    shape = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    t5 = hf.T5ForConditionalGeneration(hf.T5Config(**shape, **SPECIAL, dropout_rate=0))
    t5.shared.weight.data *= 0.05  # or it only repeats its first token
    seq2seq, _ = save(root / "seq2seq", t5)

    def reply(model: hf.PreTrainedModel, prompt: torch.Tensor, skipped: int) -> dict[str, object]:
        tokens = model.generate(prompt, max_new_tokens=6, do_sample=False)[0, skipped:]
        text = tokenizer.decode(tokens, skip_special_tokens=True)
        return {"Text": text, "Ended": bool(tokens[-1] == 3), "Tokens": [prompt.shape[1], len(tokens)]}

    def prompt(text: str) -> torch.Tensor:
        return tokenizer(f"user {text} [SEP] assistant", add_special_tokens=False, return_tensors="pt").input_ids

    chat = prompt(TEXTS[0])
    whole = torch.cat([chat, torch.tensor([[VOCABULARY.index("thank"), VOCABULARY.index("you"), 3]])], 1)
    labels = whole.masked_fill(torch.arange(whole.shape[1]) < chat.shape[1], -100)

    def chance(name: str, value: str) -> torch.Tensor:
        """Returns the log-probability of a whole reply, by one plain pass."""
        if name == "seq2seq":
            target = tokenizer(text_target=value, return_tensors="pt").input_ids
            return -seq2seq(tokenizer(TEXTS[0], return_tensors="pt").input_ids, labels=target).loss * target.shape[1]
        target = torch.tensor([[*map(VOCABULARY.index, value.split()), 3]])
        scored = torch.cat([torch.full_like(chat, -100), target], 1)
        return -causal(torch.cat([chat, target], 1), labels=scored).loss * target.shape[1]

    values = ["thank you", "thank you all", "thank Zoë"]
    return {
        "Choices": {
            name: torch.stack([chance(name, value) for value in values]).softmax(0).tolist()
            for name in ["causal", "seq2seq"]
        },
        "Replies": {
            "causal": [reply(causal, prompt(text), prompt(text).shape[1]) for text in TEXTS],
            "seq2seq": [reply(seq2seq, tokenizer(text, return_tensors="pt").input_ids, 1) for text in TEXTS],
        },
        "ReplyLoss": causal(whole, labels=labels).loss.item(),
    }


def one_by_one(root: Path) -> dict[str, object]:
    """Answers texts that fill several batches, each by a plain pass of its own. Some are too long."""
    words = random.Random(1)
    texts = [" ".join(words.choices(WORDS.split(), k=words.randint(1, 36))) for _ in range(160)]
    scores = {}
    for architecture in ("bert", "electra", "xlm-roberta", "deberta-v2", "llama"):
        shape = SHAPE | {"max_position_embeddings": 40, "type_vocab_size": 2, "initializer_range": 0.2}
        config = hf.AutoConfig.for_model(architecture, **shape, num_labels=1)
        ranker, tokenizer = save(root / architecture, hf.AutoModelForSequenceClassification.from_config(config))
        pairs = (tokenizer(TEXTS[0], text, truncation=True, return_tensors="pt") for text in texts)
        scores[architecture] = [ranker(**pair).logits.item() for pair in pairs]

    prompted = {"prompts": {"polite": "thank you "}, "default_prompt_name": "polite"}
    embedder = SentenceTransformer(str(root / "bert"), device="cpu", truncate_dim=8, **prompted)
    embedder.save(str(root / "embedder"), create_model_card=False)
    return {"Texts": texts, "Scores": scores, "Vectors": embedder.encode(texts, batch_size=1).tolist()}


def own_code(root: Path) -> None:
    """Writes two models whose code leaves a file named ran beside them."""
    code = f"import transformers\nopen({str(root / 'ran')!r}, 'w').close()\n"
    config = bert("No", "Yes")
    config.auto_map = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    save(root / "own", hf.BertForSequenceClassification(config))
    path = root / "own" / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model_type": "own"}))
    (root / "own" / "own.py").write_text(
        code + "class Config(transformers.BertConfig): model_type = 'own'\n"
        "class Model(transformers.BertForSequenceClassification): config_class = Config\n"
    )
    save(root / "own-module", hf.BertModel(bert("score")))
    (root / "own-module" / "module.py").write_text(code + "class Module: pass\n")
    (root / "own-module" / "modules.json").write_text('[{"idx": 0, "name": "0", "path": "", "type": "module.Module"}]')


def main(root: Path) -> None:
    torch.manual_seed(1)
    with torch.no_grad():
        expected = {"Texts": TEXTS} | encoders(root) | generators(root)
    own_code(root)
    wide = hf.LlamaConfig(**SHAPE | {"hidden_size": 64}, initializer_range=0.3)  # a block of 4-bit weights has 64
    save(root / "wide", hf.LlamaForCausalLM(wide), TEMPLATE)
    save(root / "thinker", hf.LlamaForCausalLM(wide), TEMPLATE + THINKING)
    with torch.no_grad():
        expected["OneByOne"] = one_by_one(root)
    mini = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    expected["Vectors"] = mini.encode([*TEXTS, " ".join(TEXTS * 30)]).tolist()
    (root / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
