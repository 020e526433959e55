"""Names the formats of model files that can't be audited."""

import re

from audit.errors import InputError
from audit.models.libraries.registry import LIBRARIES

_START = 4096  # bytes
# What the start of each holds, once any compression is undone.
_FORMATS = {
    "a PMML file": rb"^.{0,3}<(.*<)?(\w+:)?PMML\b",
    "an HDF5 file, as Keras saves": rb"^\x89HDF\r\n",
    "an R file (RDS or RData)": rb"^(RD[XA]\d\n)?(X\n\x00\x00\x00[\x02\x03]|A\n[23]\n)",
    "a PyTorch file": rb"^PK\x03\x04.{26}[^\x00]*?/data\.pkl|^\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19",
    "a Keras file": rb"^PK\x03\x04.{26}metadata\.json.*keras_version",
    "an H2O MOJO": rb"^PK\x03\x04.{26}model\.ini",
    "a TensorFlow Lite file": rb"^.{4}TFL3",
    "a safetensors file": rb'^.{4}\x00{4}\{"',
    "a serialised Java object": rb"^\xac\xed\x00\x05",
} | {kind: start for library in LIBRARIES.values() for kind, start in library.unloadable.items()}
REMEDY = (
    "Save the model with joblib, pickle or skops, as ONNX, or with the save_model of XGBoost, LightGBM, "
    "CatBoost or MLflow."
)


def refuse_other_format(start: bytes, name: str) -> None:
    for kind, signature in _FORMATS.items():
        if re.search(signature, start[:_START], re.DOTALL):
            raise InputError(f"{name} is {kind}, and that format isn't supported. {REMEDY}")
