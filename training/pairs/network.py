"""The judge in PyTorch: DeBERTa-v3 with a low-rank adapter, and its export to ONNX."""

import io
from pathlib import Path

import onnx
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from memtui.core.semantic.catalogue import JUDGE_WEIGHTS
from memtui.core.semantic.judge import BLOCK, MOST_TOKENS, WORDS

# The first three are the fields of `Chances`.
RELATIONS = ("conflict", "supersede", "same", "overlaps", "independent")
NEAREST_IN_THE_BASE = [0, 0, 1, 2, 2]  # its classes are contradiction, entailment and neutral
WIDTH, HEADS, LAYERS = 384, 6, 12
RANK, SCALE = 16, 2
NO_DISTANCE = 256  # the row of the base's table of distances


class BaseProduct(torch.autograd.Function):
    """Stands in the exported graph for a product with a matrix that the download supplies."""

    @staticmethod
    def forward(ctx, x, name, rows):
        return x.new_zeros(*x.shape[:-1], rows)

    @staticmethod
    def symbolic(graph, x, name, rows):
        product = graph.op("com.microsoft::MatMulNBits", x, matrix_s=name)
        return product.setType(x.type().with_sizes([1, None, rows]))


class Adapted(nn.Module):
    """One of the base's linear layers, which stays as it is, plus a low-rank change."""

    def __init__(self, base, name):
        super().__init__()
        self.name, self.matrix = f"{name}.weight", base[f"{name}.weight"].bfloat16()
        self.bias = nn.Parameter(base[f"{name}.bias"])
        self.rows, columns = self.matrix.shape
        self.down = nn.Parameter(torch.randn(columns, RANK) / (3 * columns) ** 0.5)
        self.up = nn.Parameter(torch.zeros(RANK, self.rows))

    def forward(self, x):
        if torch.onnx.is_in_onnx_export():
            plain = BaseProduct.apply(x, self.name, self.rows)
            return plain + self.bias + x @ self.down * SCALE @ self.up
        return functional.linear(x, self.matrix, self.bias) + x @ self.down * SCALE @ self.up


def _norm(base, name):
    norm = nn.LayerNorm(WIDTH, 1e-7)
    norm.weight.data, norm.bias.data = (base[f"{name}.LayerNorm.{n}"] for n in ("weight", "bias"))
    return norm


def _by_head(x):
    return x.reshape(x.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self, base, name):
        super().__init__()
        self.query, self.key, self.value = (
            Adapted(base, f"{name}.attention.self.{part}_proj")
            for part in ("query", "key", "value")
        )
        self.mix, self.widen, self.narrow = (
            Adapted(base, f"{name}.{part}.dense")
            for part in ("attention.output", "intermediate", "output")
        )
        self.after_attention = _norm(base, f"{name}.attention.output")
        self.at_the_end = _norm(base, f"{name}.output")

    def forward(self, x, distances, places, padding):
        query, key, value = (_by_head(part(x)) for part in (self.query, self.key, self.value))
        # Attention weighs word against word, word against distance, and distance against word.
        places = places.expand(x.shape[0], HEADS, -1, -1)
        to_distance = query @ _by_head(self.key(distances)).transpose(2, 3)
        from_distance = key @ _by_head(self.query(distances)).transpose(2, 3)
        scores = query @ key.transpose(2, 3) + to_distance.gather(3, places)
        scores = scores + from_distance.gather(3, places.transpose(2, 3)).transpose(2, 3)
        shares = (scores * (3 * WIDTH / HEADS) ** -0.5 + padding).softmax(3)
        mixed = self.mix((shares @ value).transpose(1, 2).flatten(2))
        x = self.after_attention(x + mixed)
        return self.at_the_end(x + self.narrow(functional.gelu(self.widen(x))))


class Network(nn.Module):
    def __init__(self, folder: Path):
        super().__init__()
        base = load_file(folder / JUDGE_WEIGHTS)
        self.words = base[WORDS]
        self.at_the_start = _norm(base, "deberta.embeddings")
        near = slice(NO_DISTANCE - MOST_TOKENS, NO_DISTANCE + MOST_TOKENS)
        table = base["deberta.encoder.rel_embeddings.weight"][None, near]
        self.register_buffer("distances", _norm(base, "deberta.encoder")(table).detach())
        self.layers = nn.ModuleList(
            Layer(base, f"deberta.encoder.layer.{n}") for n in range(LAYERS)
        )
        self.pooler, self.head = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, len(RELATIONS))
        for part in ("weight", "bias"):
            getattr(self.pooler, part).data = base[f"pooler.dense.{part}"]
            getattr(self.head, part).data = base[f"classifier.{part}"][NEAREST_IN_THE_BASE] / 2

    def forward(self, words, padding=0.0):
        length = words.shape[1]
        distances = self.distances[:, MOST_TOKENS - length : MOST_TOKENS + length]
        steps = torch.arange(length)
        places = steps[:, None] - steps + length
        x = self.at_the_start(words)
        for layer in self.layers:
            x = layer(x, distances, places, padding)
        return self.head(functional.gelu(self.pooler(x[:, 0])))

    def logits(self, batch: list[list[int]]):
        tokens = nn.utils.rnn.pad_sequence([*map(torch.tensor, batch)], batch_first=True)
        padding = ((tokens == 0) * -1e4).bfloat16()[:, None, None]
        with torch.autocast("cpu", torch.bfloat16):
            return self(self.words[tokens], padding).float()


def export(network: Network, path: Path) -> None:
    """Writes the graph and the adapter, without the base's matrices."""
    traced = io.BytesIO()
    torch.onnx.export(
        nn.Sequential(network, nn.Softmax(1)).eval(),
        (torch.zeros(1, 9, WIDTH),),
        traced,
        input_names=["words"],
        dynamic_axes={"words": {1: "tokens"}},
        opset_version=20,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    graph = model.graph
    casts = [_halved(tensor) for tensor in graph.initializer]
    shapes = {m.name: m.matrix.shape for m in network.modules() if isinstance(m, Adapted)}
    for name, (rows, columns) in shapes.items():
        blocks = (rows, columns // BLOCK)
        graph.initializer.append(_supplied(name, onnx.TensorProto.UINT8, (*blocks, BLOCK)))
        graph.initializer.append(_supplied(f"{name}.scales", onnx.TensorProto.FLOAT, blocks))
    nodes = [*casts, *(_completed(node, shapes) for node in graph.node)]
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)
    path.write_bytes(model.SerializeToString())


def _halved(tensor):
    """Stores a tensor in 16 bits, and returns the node that widens it again."""
    name, values = tensor.name, onnx.numpy_helper.to_array(tensor).astype("float16")
    tensor.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
    return onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)


def _supplied(name, kind, shape):
    tensor = onnx.TensorProto(name=name, data_type=kind, dims=shape)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=JUDGE_WEIGHTS)
    return tensor


def _completed(node, shapes):
    node.name = node.doc_string = ""
    if node.op_type != "MatMulNBits":
        return node
    name = next(given.s.decode() for given in node.attribute if given.name == "matrix")
    rows, columns = shapes[name]
    how = {"N": rows, "K": columns, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
    inputs = [node.input[0], name, f"{name}.scales"]
    return onnx.helper.make_node(node.op_type, inputs, node.output, domain=node.domain, **how)
