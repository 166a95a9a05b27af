"""Prints DINOv2-small's features for an image file, at its own size, as Hugging Face's Transformers computes them."""

import json
import sys

import torch
from torchvision.io import decode_image
from torchvision.transforms.functional import normalize
from transformers import AutoModel


def main() -> None:
    torch.set_grad_enabled(False)
    network = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    image = normalize(decode_image(sys.argv[1]) / 255, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    answer = network(image[None], output_hidden_states=True)
    layers = {f"block{index}": network.layernorm(answer.hidden_states[index])[0, 1:] for index in (1, 9)}
    layers |= {"block12": answer.last_hidden_state[0, 1:], "embedding": answer.pooler_output}
    print(json.dumps({name: features.ravel().tolist() for name, features in layers.items()}))


if __name__ == "__main__":
    main()
