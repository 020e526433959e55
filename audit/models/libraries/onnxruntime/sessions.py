"""Runs an ONNX model, and tells its labels from its scores."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from audit.errors import InputError, listing
from audit.models.adapters import Adapter, chosen_output
from audit.models.libraries.onnxruntime import LIBRARY, graphs
from audit.models.libraries.onnxruntime.tensors import Tensors
from audit.models.scores import are_probabilities

_LABEL_TYPES = ("tensor(int64)", "tensor(int32)", "tensor(string)", "tensor(bool)")
_MOST_BYTES = 2**31 - 1  # of one protobuf message
_ONLY_FATAL = 4  # onnxruntime would print each error as well as raise it


def named_files(content: bytes) -> list[str]:
    return graphs.external_files(graphs.parsed(content))


def load_with_files(content: bytes, files: Mapping[str, bytes], output: str | None) -> "OnnxAdapter":
    if len(content) + sum(map(len, files.values())) > _MOST_BYTES:
        raise InputError("The ONNX model and its external data are over the limit of 2 GiB.")
    model = graphs.parsed(content)
    graphs.take_in(model, files)
    return _from_bytes(model.SerializeToString(), output)


def _from_bytes(content: bytes, output: str | None) -> "OnnxAdapter":
    runtime = LIBRARY.imported("An ONNX model")
    runtime.disable_telemetry_events()  # on Windows, the environment's variable isn't enough
    options = runtime.SessionOptions()
    # With several threads, the order in which trees are added depends on their number.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL
    session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    return OnnxAdapter(session, content, output)


def adapter(thing: Any) -> Any:
    """For a session that was made in Python."""
    return OnnxAdapter(thing, None, None) if hasattr(thing, "get_inputs") else thing


def family(estimator: Any, kind: str) -> None:
    """Its models are adapters, which describe themselves."""


class OnnxAdapter(Adapter):
    library = LIBRARY.module
    thread_safe = True
    why_unread = "An ONNX model is only run: the trees or terms in its graph aren't read."

    def __init__(self, session: Any, content: bytes | None, output: str | None) -> None:
        self.session, self.content, self.output = session, content, output
        graph = graphs.parsed(content).graph if content else None
        self.tensors = Tensors(session.get_inputs(), graph)
        self.inputs, self.names = self.tensors.inputs, self.tensors.names
        operators = [node.op_type for node in graph.node] if graph else []
        estimators = [name for name in operators if name.endswith(("Classifier", "Regressor"))]
        self.title = f"ONNX model ({listing(dict.fromkeys(estimators))})" if estimators else "ONNX model"
        label, scores = _label_and_scores(session.get_outputs(), output)
        self.predict = partial(self._run, label or scores)
        if label and scores:
            self._as_classifier(label, scores, graph, estimators)
        elif label and graph and (classes := graphs.classes(graph, label)):
            self.classes_ = classes

    def __reduce__(self) -> tuple[Any, ...]:
        if self.content is None:
            raise InputError("An onnxruntime session can't be pickled. Give the path of its file.")
        return _from_bytes, (self.content, self.output)

    def _as_classifier(self, label: str, scores: str, graph: Any, estimators: list[str]) -> None:
        """Exporters call margins "probabilities" too, so a made-up row shows which they are."""
        try:
            answer, chosen = (self._answers(name, self.tensors.made_up()) for name in (scores, label))
        except (
            Exception
        ):  # onnxruntime's errors share no other base; the audited rows' scores are still checked
            answer = chosen = None
        classes = graphs.classes(graph, label) if graph else []
        if isinstance(answer, list):  # a ZipMap: a dictionary by class for each row
            classes = classes or list(answer[0])
        if classes:
            self.classes_ = classes
        row = None if answer is None else self._table(answer).ravel()
        if row is not None and row.size == 1:
            if not classes:  # such as an anomaly score, whose label only says which side of zero it is on
                self.predict = partial(self._run, scores)
                return
            is_margin = "LinearClassifier" in estimators or not are_probabilities(row)
            row = np.append(-row if is_margin else 1 - row, row)
        if row is None or (are_probabilities(row) and abs(row.sum() - 1) < 0.01):
            self.predict_proba = partial(self._run, scores)
        elif len(row) == len(classes) and classes[row.argmax()] == np.ravel(chosen)[0]:
            self.decision_function = partial(self._run, scores)
        elif "SVMClassifier" in estimators and len(row) == len(classes) == 2:
            # libsvm's margin is for the first class.
            self.decision_function = partial(self._negated, scores)
        elif self.output:
            self.predict = partial(self._run, scores)
        # Otherwise its scores aren't one for each class, and only its labels are used.

    def _negated(self, output: str, X: Any) -> Any:
        return -self._run(output, X)

    def _run(self, output: str, X: Any) -> Any:
        return self._table(self._answers(output, self.tensors.of(X)))

    def _answers(self, output: str, feed: dict[str, Any]) -> Any:
        if not (size := self.tensors.batch):
            return self.session.run([output], feed)[0]
        rows, parts = len(next(iter(feed.values()))), []
        for start in range(0, rows, size):
            # The last row is repeated to fill the last batch.
            batch = np.minimum(np.arange(start, start + size), rows - 1)
            answers = self.session.run([output], {name: values[batch] for name, values in feed.items()})[0]
            parts += list(answers if isinstance(answers, list) else answers.reshape(size, -1))
        return parts[:rows] if isinstance(parts[0], dict) else np.array(parts[:rows])

    def _table(self, answers: Any) -> Any:
        if not isinstance(answers, list):
            return answers
        classes = getattr(self, "classes_", None) or list(answers[0])
        return np.array([[row[label] for label in classes] for row in answers])


def _label_and_scores(outputs: list[Any], wanted: str | None) -> tuple[Any, Any]:
    """The names of those two outputs. One of them may be None."""
    if wanted:
        chosen = outputs[chosen_output(wanted, [each.name for each in outputs])]
        if chosen.type in _LABEL_TYPES:
            return chosen.name, None
    labels = [each.name for each in outputs if each.type in _LABEL_TYPES]
    scores = [wanted] if wanted else [each.name for each in outputs if each.type not in _LABEL_TYPES]
    if len(scores) > 1:
        raise InputError(
            f"The ONNX model gives {listing(map(repr, scores))}. Name the one to audit in model.output."
        )
    return next(iter(labels), None), next(iter(scores), None)
