import io
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from command_line import call, contents

pytest.importorskip("pyhanko")

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from audit.record.signing import add_signature, load_signer

PASSPHRASE = "correct horse"


def make_key(path, name, issuer=None, days=30, signs=True):
    """Writes a PKCS#12 file and, beside it, its certificate as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    issuer_name, issuer_key = issuer or (subject, key)
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(issuer_name, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=60))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
        .add_extension(
            x509.KeyUsage(signs, False, True, False, False, not issuer, False, False, False), critical=True
        )
        .sign(issuer_key, hashes.SHA256())
    )
    lock = serialization.BestAvailableEncryption(PASSPHRASE.encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(b"key", key, certificate, None, lock))
    path.with_suffix(".pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return subject, key


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    authority = make_key(folder / "authority.p12", "Test authority")
    make_key(folder / "validation.p12", "Model validation", authority)
    make_key(folder / "committee.p12", "Risk committee", authority)
    make_key(folder / "impostor.p12", "Model validation")
    make_key(folder / "expired.p12", "Model validation", authority, days=-1)
    make_key(folder / "encrypting.p12", "Mail", authority, signs=False)
    return folder


def sign(run, key, passphrase=PASSPHRASE):
    return call("sign", run, "--key", key, MODEL_AUDIT_PASSPHRASE=passphrase)


@pytest.fixture
def signed(run, keys):
    assert sign(run, keys / "validation.p12").status == 0
    return run / "report.signed.pdf"


def with_a_page_replaced(pdf):
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    page, _ = writer.find_page_for_modification(0)
    page.get_object()["/Contents"] = writer.add_object(generic.StreamObject(stream_data=b""))
    writer.mark_update(page)
    writer.write(changed := io.BytesIO())
    return changed.getvalue()


def test_verify_names_the_signer_and_says_whether_they_are_trusted(signed, keys):
    assert b"/ETSI.CAdES.detached" in signed.read_bytes()
    for source in (signed, signed.parent):
        ended = call("verify", source)
        assert ended.status == 0 and "Model validation" in ended.out and "is not trusted" in ended.out
        for certificate in ("authority.pem", "validation.pem"):
            ended = call("verify", source, "--trust", keys / certificate)
            assert ended.status == 0 and "is trusted" in ended.out, ended
        assert call("verify", source, "--trust", keys / "impostor.pem").status == 1


def test_an_untrusted_signature_says_why(signed, keys):
    assert "not trusted: no certificate was given" in call("verify", signed).out
    assert "no chain leads" in call("verify", signed, "--trust", keys / "impostor.pem").out
    signed.unlink()
    sign(signed.parent, keys / "encrypting.p12")
    ended = call("verify", signed, "--trust", keys / "authority.pem")
    assert ended.status == 1 and "isn't meant for signing" in ended.out, ended


PSS_SHA384 = "-pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_mgf1_md:sha384"


@pytest.mark.parametrize("kind", ["rsa:2048", "rsa-pss", f"rsa-pss {PSS_SHA384}", "ed25519"])
def test_other_kinds_of_key(run, tmp_path, program, kind):
    for command in (
        f"req -x509 -newkey {kind} -nodes -keyout key.pem -out own.pem -subj /CN=Validator",
        "pkcs12 -export -inkey key.pem -in own.pem -out own.p12 -passout pass:",
    ):
        subprocess.run([program("openssl"), *command.split()], cwd=tmp_path, check=True, capture_output=True)
    assert sign(run, tmp_path / "own.p12", "") == (0, f"{run / 'report.signed.pdf'}\n", "")
    ended = call("verify", run, "--trust", tmp_path / "own.pem")
    assert ended.status == 0 and "is trusted" in ended.out, ended


@pytest.mark.parametrize(
    "renamed",
    ["pdf_utils.xref.XRefCache.explicit_refs_in_revision", "sign.diff_analysis.commons.compare_dicts"],
)
def test_a_pyhanko_that_changed_is_not_blamed_on_the_pdf(signed, monkeypatch, renamed):
    assert call("verify", signed).status == 0  # imports all of pyHanko while it is whole
    monkeypatch.delattr(f"pyhanko.{renamed}")
    ended = call("verify", signed)
    assert (ended.status, ended.out) == (2, "") and "can't be checked with pyHanko" in ended.err


def test_trust_needs_a_signature_and_a_certificate(signed, keys):
    assert call("verify", signed, "--trust", keys / "validation.p12").status == 2
    signed.unlink()
    ended = call("verify", signed.parent, "--trust", keys / "authority.pem")
    assert ended.status == 1 and "no signature" in ended.out


def test_a_second_signature_keeps_the_first(signed, keys):
    assert sign(signed.parent, keys / "committee.p12").status == 0
    ended = call("verify", signed.parent, "--trust", keys / "authority.pem")
    assert ended.status == 0 and "Model validation" in ended.out and "Risk committee" in ended.out, ended


@pytest.mark.slow
def test_the_signed_copy_is_still_pdf_a(signed, keys, verapdf, tmp_path):
    (tmp_path / "once.pdf").write_bytes(signed.read_bytes())
    sign(signed.parent, keys / "committee.p12")
    verapdf(tmp_path / "once.pdf", signed)


def test_changes_after_signing_are_caught(signed, keys):
    pdf, original = signed.read_bytes(), (signed.parent / "report.pdf").read_bytes()
    committee = load_signer(keys / "committee.p12", PASSPHRASE)
    changes = {
        "page": with_a_page_replaced(pdf),
        "page, then signed again": add_signature(with_a_page_replaced(pdf), committee),
        "page, before the first signature": add_signature(with_a_page_replaced(original), committee),
        "appended": pdf + b"% more\n",
        "signature's date": pdf[: len(original)] + pdf[len(original) :].replace(b"/M (D", b"/M (E"),
        "signature stripped": original,
    }
    for change, content in changes.items():
        assert content != pdf
        signed.write_bytes(content)
        ended = call("verify", signed.parent)
        assert ended.status == 1 and "report.signed.pdf was changed" in ended.out, change
        assert ended.err == ""


def test_a_signature_exposes_a_run_that_was_rewritten_whole(signed, keys, tmp_path):
    results = (signed.parent / "results.json").read_bytes().replace(b"Tiny model", b"Fine model")
    (tmp_path / "results.json").write_bytes(results)
    call("render", tmp_path / "results.json", "--out", tmp_path / "forged")
    signed.rename(tmp_path / "forged" / signed.name)
    ended = call("verify", tmp_path / "forged", "--trust", keys / "authority.pem")
    assert ended.status == 1 and "results.json isn't as report.signed.pdf records it" in ended.out


@pytest.mark.parametrize(
    ("key", "passphrase", "named"),
    [
        ("validation.p12", "wrong", "MODEL_AUDIT_PASSPHRASE"),
        ("validation.pem", PASSPHRASE, "PKCS#12"),
        ("absent.p12", PASSPHRASE, "absent.p12"),
        ("expired.p12", PASSPHRASE, "valid only"),
    ],
)
def test_an_unusable_key_is_bad_input(run, keys, key, passphrase, named):
    before = contents(run)
    ended = sign(run, keys / key, passphrase)
    assert ended.status == 2 and named in ended.err
    assert contents(run) == before


def test_a_changed_run_is_not_signed(run, keys):
    (run / "summary.md").write_text("All is well.")
    ended = sign(run, keys / "validation.p12")
    assert ended.status == 2 and "summary.md was changed" in ended.err
    assert not (run / "report.signed.pdf").exists()
