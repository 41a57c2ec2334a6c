"""Tiny random models of real architectures."""

from support.corpus import small_corpus

_SYMBOLS = "{ } [ ] _ = | {} [] __ == || {{ }} [[ ]]"
_CHAT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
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
        vocab_size=len(tokenizer),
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
