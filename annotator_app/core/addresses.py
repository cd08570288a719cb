"""Which addresses the server may be made to call."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from annotator_app.core.errors import InputError

NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """Whether an IP address is one host on the open internet, also when IPv6 wraps an IPv4 one."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip_address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or site_local)


def refusal(host: str) -> InputError:
    return InputError(f"“{host}” is a private address. Only the installation's owner may allow it.")


def resolve(host: str, *, allow_private: bool) -> str:
    """A host's checked address, IPv4 first. Connect to this: the name may change its meaning."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"The host “{host}” cannot be found.") from None
    addresses = [str(entry[4][0]) for entry in found]
    if not allow_private and not all(map(is_public, addresses)):
        raise refusal(host)
    return min(addresses, key=lambda address: ":" in address)
