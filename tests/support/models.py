"""Tiny random models of real architectures."""

from support.corpus import small_corpus

_SYMBOLS = "{ } [ ] _ = | {} [] __ == || {{ }} [[ ]]"
_CHAT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking is not defined or enable_thinking %}<think>{% endif %}{% endif %}"
)


def tiny_tokenizer():
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    corpus = small_corpus()
    texts = [" " + essay.text for essay in corpus.essays] + [_SYMBOLS] * 20
    texts += [f"{task.prompt} {task.passage} {' '.join(task.rubric.names)}" for task in corpus.tasks.values()] * 2
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(texts, 800, special_tokens=["<|im_end|>", "<|im_start|>"], show_progress=False)
    return PreTrainedTokenizerFast(tokenizer_object=trained._tokenizer, eos_token="<|im_end|>", chat_template=_CHAT)


def tiny_model(folder, architecture, pretraining_steps=100):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = tiny_tokenizer()
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer) + (architecture == "qwen2"),  # its tokenizer class adds a padding token
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        max_position_embeddings=4096,
        eos_token_id=tokenizer.eos_token_id,
        bos_token_id=None,
    )
    model = AutoModelForCausalLM.from_config(config)
    # A moment of pre-training: LoRA leaves the output layer alone, and a random one can only babble.
    stream = [token for essay in small_corpus().essays for token in tokenizer.encode(f" {essay.text}<|im_end|>")]
    optimizer = torch.optim.AdamW(model.parameters(), 0.01)
    for _ in range(pretraining_steps):
        ids = torch.tensor([stream[start : start + 64] for start in torch.randint(len(stream) - 64, (6,))])
        model(input_ids=ids, labels=ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_t5(folder):
    """With a vocabulary of whole words, so that it learns the form of an answer in a few steps."""
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    corpus = small_corpus()
    names = [name.replace("_", " ") for task in corpus.tasks.values() for name in task.rubric.names]
    texts = [essay.text for essay in corpus.essays] + [f"{level}," for level in (*range(31), "nan")] + names
    words = Tokenizer(models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    words.decoder = decoders.Metaspace()
    words.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    words.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["<pad>", "</s>", "<unk>"]))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="</s>", unk_token="<unk>")
    torch.manual_seed(0)
    sizes = {"d_model": 48, "d_kv": 12, "d_ff": 96, "num_layers": 1, "num_heads": 4}
    T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **sizes, decoder_start_token_id=0)).save_pretrained(
        folder
    )
    tokenizer.save_pretrained(folder)
    return folder
