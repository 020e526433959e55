"""PAdES signatures, made and checked by pyHanko without the network."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from audit.errors import InputError
from audit.record.stored import read_file

# Why a certificate isn't trusted, by the name of pyHanko's finding (ETSI EN 319 102-1).
_DISTRUST = {
    "NO_CERTIFICATE_CHAIN_FOUND": "it wasn't given with --trust, and no chain leads from it to one that was",
    "OUT_OF_BOUNDS_NO_POE": "it wasn't valid at the time of signing",
    "CHAIN_CONSTRAINTS_FAILURE": "it isn't meant for signing documents, or its issuer may not issue it",
    "CRYPTO_CONSTRAINTS_FAILURE": "its key or algorithm is too weak",
}
_BROKEN_CHAIN = "it or an issuer's certificate wasn't valid at the time of signing, or wasn't properly issued"


@dataclass(frozen=True)
class Signature:
    signer: str
    fingerprint: str  # SHA-256 of the certificate
    signed: datetime | None  # by the signer's own clock
    distrust: str | None  # why the certificate isn't trusted
    fault: str | None  # what happened to the file

    @property
    def trusted(self) -> bool:
        return self.distrust is None

    def __str__(self) -> str:
        when = (
            f" on {self.signed.astimezone(UTC):%Y-%m-%d %H:%M} UTC by their own clock" if self.signed else ""
        )
        trust = "is trusted" if self.trusted else f"is not trusted: {self.distrust}"
        return f"signed by {self.signer}{when}. The certificate (SHA-256 {self.fingerprint}) {trust}."


def require_pyhanko() -> None:
    if not find_spec("pyhanko"):
        raise InputError("Making or checking a signature needs pyHanko. Install it: pip install pyhanko")


def load_signer(key: Path, passphrase: str) -> Any:
    require_pyhanko()
    from cryptography.hazmat.primitives.serialization import pkcs12
    from pyhanko.sign.signers import SimpleSigner

    content, secret = read_file(key), passphrase.encode() or None
    try:
        private_key, certificate, _ = pkcs12.load_key_and_certificates(content, secret)
    except ValueError:
        raise InputError(
            f"Can't open {key}: the passphrase is wrong, or it isn't a PKCS#12 file (.p12 or .pfx). "
            "The passphrase comes from MODEL_AUDIT_PASSPHRASE, or from a prompt on a terminal."
        ) from None
    if private_key is None or certificate is None:
        raise InputError(f"{key} lacks a private key or its certificate. Export both into the one file.")
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        raise InputError(
            f"{key}: the certificate is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}. Renew it."
        )
    signer = SimpleSigner.load_pkcs12(key, passphrase=secret)
    if signer is None:
        raise InputError(f"{key}: pyHanko can't load this key. Use an RSA or elliptic-curve key.")
    if signer.signing_cert.public_key.algorithm != "rsassa_pss":
        return signer
    mechanism = _pss_mechanism(signer.signing_cert.public_key["algorithm"]["parameters"])
    return SimpleSigner(signer.signing_cert, signer.signing_key, signer.cert_registry, mechanism)


def _pss_mechanism(required: Any) -> Any:
    """pyHanko has no default for an RSA-PSS key. The certificate may say which parameters it must use."""
    from asn1crypto.algos import SignedDigestAlgorithm

    sha256 = {"algorithm": "sha256"}
    usual = {
        "hash_algorithm": sha256,
        "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": sha256},
        "salt_length": 32,
    }
    return SignedDigestAlgorithm({"algorithm": "rsassa_pss", "parameters": required.native or usual})


def add_signature(pdf: bytes, signer: Any) -> bytes:
    """Appends an invisible signature, which leaves earlier ones and PDF/A conformance intact."""
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import PdfSignatureMetadata, sign_pdf
    from pyhanko.sign.fields import SigSeedSubFilter
    from pyhanko.sign.general import SigningError

    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    field = f"Signature{len(PdfFileReader(io.BytesIO(pdf)).embedded_signatures) + 1}"
    about = PdfSignatureMetadata(field_name=field, subfilter=SigSeedSubFilter.PADES)
    try:
        return sign_pdf(writer, about, signer, output=io.BytesIO()).getvalue()
    except SigningError as error:
        raise InputError(f"Can't sign with this key: {error} Use an RSA or elliptic-curve key.") from None


def read_signatures(pdf: bytes, original: bytes, trust: Sequence[Path]) -> list[Signature]:
    """The signatures appended to `original`; none if they can't be read."""
    if b"/ByteRange" not in pdf[len(original) :]:
        return []
    require_pyhanko()
    from pyhanko.pdf_utils.reader import PdfFileReader

    roots = [certificate for path in trust for certificate in _certificates(path)]
    try:
        reader = PdfFileReader(io.BytesIO(pdf))
        embedded = reader.embedded_regular_signatures
        signatures = [_validate(one, roots, last=one is embedded[-1]) for one in embedded]
        if not _only_signed(reader, embedded[0].signed_revision):
            signatures[0] = replace(signatures[0], fault="was changed before it was signed")
        return signatures
    except Exception as error:  # a parser fails on damaged bytes in any number of ways
        if _is_another_pyhanko(error):
            raise InputError(
                f"The signature can't be checked with pyHanko {version('pyhanko')} ({error}). "
                "That says nothing about the PDF. Upgrade model-audit, or install an earlier pyHanko."
            ) from None
        return []


def _is_another_pyhanko(error: Exception) -> bool:
    """Whether pyHanko lacks something used here. Damage shows as a PDF object of the wrong type instead."""
    if isinstance(error, AttributeError):
        module = getattr(error.obj, "__module__", None) or getattr(error.obj, "__name__", "")
        return module.startswith("pyhanko") and module != "pyhanko.pdf_utils.generic"
    return isinstance(error, ImportError) or (isinstance(error, TypeError) and "keyword arg" in str(error))


def _only_signed(reader: Any, revision: int) -> bool:
    """Whether all that was done to the original, up to its first signature, was to add that signature.

    pyHanko's own analysis of changes needs a signed revision to start from.
    """
    from pyhanko.sign.diff_analysis.commons import compare_dicts

    old, new = reader.get_historical_resolver(0), reader.get_historical_resolver(revision)
    metadata = [old.trailer_view.get_value_as_reference("/Info", optional=True)]
    metadata.append(old.root.get_value_as_reference("/Metadata", optional=True))
    touched = {ref for later in range(revision) for ref in reader.xrefs.explicit_refs_in_revision(later + 1)}
    for ref in touched - set(metadata):
        if not 0 < ref.idnum < old.trailer_view["/Size"]:
            continue
        before, after = old(ref), new(ref)
        if ref == old.root_ref:
            free = {"/AcroForm", "/Extensions", "/Version", "/Metadata"}
        elif isinstance(before, dict) and before.get("/Type") == "/Page":
            free = {"/Annots"}
            if _annotations(before) != _annotations(after):
                return False
        else:
            return False
        if not compare_dicts(before, after, frozenset(free), raise_exc=False):
            return False
    return bool(old.root_ref == new.root_ref)


def _annotations(page: Any) -> list[Any]:
    """All but the signatures' own."""
    listed = page["/Annots"] if "/Annots" in page else []  # noqa: SIM401 (`get` follows no reference)
    return [entry.reference for entry in listed if entry.get_object().get("/FT") != "/Sig"]


def _certificates(path: Path) -> list[Any]:
    from pyhanko.keys import load_certs_from_pemder_data

    content = read_file(path)
    try:
        certificates = [found for found in load_certs_from_pemder_data(content) if found.subject.native]
    except (ValueError, TypeError):
        certificates = []
    if not certificates:
        raise InputError(f"{path} holds no certificate. Give --trust a PEM or DER certificate.")
    return certificates


def _validate(embedded: Any, roots: list[Any], last: bool) -> Signature:
    from pyhanko.sign.diff_analysis import ModificationLevel
    from pyhanko.sign.validation import KeyUsageConstraints, SignatureCoverageLevel, validate_pdf_signature
    from pyhanko_certvalidator import ValidationContext

    # The certificate is judged as of signing, so a filed report stays valid after it expires. The system's
    # root certificates vouch for web sites, not for people, so only the given ones count.
    signed = embedded.self_reported_timestamp
    context = ValidationContext(trust_roots=roots, moment=signed, allow_fetching=False)
    # A certificate that lists no uses allows them all, which older versions of pyHanko don't know.
    limited = embedded.signer_cert.key_usage_value is not None
    usage = KeyUsageConstraints(key_usage={"digital_signature", "non_repudiation"} if limited else set())
    status = validate_pdf_signature(embedded, context, key_usage_settings=usage)
    if last:
        untouched = status.coverage == SignatureCoverageLevel.ENTIRE_FILE
    else:  # a later signature fills a form field
        level = status.modification_level
        untouched = level is not None and level <= ModificationLevel.FORM_FILLING
    return Signature(
        signer=status.signing_cert.subject.human_friendly,
        fingerprint=status.signing_cert.sha256.hex(),
        signed=signed,
        distrust=None if status.trusted else _distrust(status, roots),
        fault=None if status.intact and status.valid and untouched else "was changed after it was signed",
    )


def _distrust(status: Any, roots: list[Any]) -> str:
    if not roots:
        return "no certificate was given with --trust"
    return _DISTRUST.get(getattr(status.trust_problem_indic, "name", ""), _BROKEN_CHAIN)
