"""The CPU's attention and loss against transformers' own, in value and in gradient."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from swim.models.fit_settings import UNTAUGHT
from swim.models.fitting import model_inputs, padded
from swim.training import cpu


@pytest.fixture(params=["llama", "qwen2", "qwen3"])
def model(request):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 8, "vocab_size": 50}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2}
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(request.param, **sizes, **heads))
    model.lm_head.requires_grad_(False)
    return model


def tokens(count):
    return torch.randint(50, (count,)).tolist()


def with_gradients(model, value, weights=1):
    return value.detach(), torch.autograd.grad(
        (value * weights).sum(), [p for p in model.parameters() if p.requires_grad]
    )


def test_the_sft_loss(model):
    ids = [tokens(300), tokens(141)]
    inputs, labels = model_inputs(ids), padded([[UNTAUGHT] * 9 + row[9:] for row in ids], UNTAUGHT)
    standard = with_gradients(model, model(**inputs, labels=labels, num_items_in_batch=1).loss)
    model.set_attn_implementation(cpu.BLOCK_ATTENTION)
    loss = cpu.summed_loss(cpu.last_states(model, inputs["input_ids"]), labels, model.lm_head.weight)
    torch.testing.assert_close(with_gradients(model, loss), standard, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("prompt_length", [5, 32, 150])
def test_replies_that_share_a_prompt(model, prompt_length):
    prompt, replies = tokens(prompt_length), [tokens(1), tokens(140), tokens(17)]
    targets, weights = torch.tensor([token for reply in replies for token in reply]), torch.randn(158)
    logits = torch.cat([model(torch.tensor([prompt + reply])).logits[0, prompt_length - 1 : -1] for reply in replies])
    chances = torch.distributions.Categorical(logits=logits)
    standard = with_gradients(model, chances.log_prob(targets), weights)
    model.set_attn_implementation(cpu.BLOCK_ATTENTION)
    entropies = []
    ours = cpu.log_chances(cpu.reply_states(model, prompt, replies), targets, model.lm_head.weight, entropies)
    torch.testing.assert_close(with_gradients(model, ours, weights), standard, rtol=1e-3, atol=1e-3)
    torch.testing.assert_close(torch.cat(entropies), chances.entropy().detach(), rtol=1e-4, atol=1e-4)
