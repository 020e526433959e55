"""ONNX files, which onnxruntime runs."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="onnxruntime",
    title="ONNX",
    package="onnxruntime",
    submodules=("sessions",),
    only_called=True,
    adapts=True,
    extra="onnx",
    environment={"ORT_DISABLE_TELEMETRY": "1"},
    names_files=True,
    # The format's version, and then the tag of one of the fields that can follow it.
    file_start=rb"\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a]",
    loses_spaces=True,
)
