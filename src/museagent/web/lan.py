"""What a tablet on the same network needs: an address, a certificate and a token, kept from one run to the next."""

import ipaddress
import secrets
import socket
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from museagent.files import write_atomically
from museagent.store.database import home

_VALID = timedelta(days=397)  # browsers refuse longer
_RENEW = timedelta(days=14)


def own_names() -> list[str]:
    """This machine's IPv4 addresses, the likeliest to be on a home network first, and then its name."""
    found = (ipaddress.IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
    addresses = [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
    addresses.sort(key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))
    name = socket.gethostname().lower().partition(".")[0]
    return [*addresses, *([f"{name}.local"] if name.isascii() else [])]


def token(*, renew: bool = False) -> str:
    path = _folder() / "token"
    if renew or not path.is_file():
        write_atomically(path, secrets.token_urlsafe(24).encode())
    return path.read_text(encoding="ascii")


def certificate(names: Sequence[str]) -> Path:
    """A PEM file with a self-signed certificate for these names, and its key."""
    path, now = _folder() / "server.pem", datetime.now(UTC)
    wanted = [_general_name(name) for name in names]
    if path.is_file():
        old = x509.load_pem_x509_certificate(path.read_bytes())
        covered = old.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if all(name in covered for name in wanted) and old.not_valid_after_utc > now + _RENEW:
            return path
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "museagent")])
    start = now - timedelta(days=1)
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), start, start + _VALID)
        .add_extension(x509.SubjectAlternativeName(wanted), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_atomically(path, signed.public_bytes(pem) + secret)
    return path


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name.strip("[]")))
    except ValueError:
        return x509.DNSName(name)


def _folder() -> Path:
    folder = home() / "lan"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
