"""
A read-only mount does not stop a write to a FIFO or a connection to a Unix socket, and either would let a
read-only command give orders to a process that can write. Landlock closes the first, seccomp the second.
"""

import ctypes
import errno
import os
import struct

from linux import checked, libc

_SYS_LANDLOCK_CREATE_RULESET = 444
_SYS_LANDLOCK_ADD_RULE = 445
_SYS_LANDLOCK_RESTRICT_SELF = 446
_LANDLOCK_RULE_PATH_BENEATH = 1
_LANDLOCK_WRITE_FILE = 1 << 1
# Unless this right is granted, Landlock refuses every rename between folders.
_LANDLOCK_REFER = 1 << 13

_PR_SET_SECCOMP = 22
_SECCOMP_MODE_FILTER = 2
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_OFFSET, _FIRST_ARGUMENT_OFFSET = 0, 16
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.EACCES

# All that takes a peer's address. i386 passes the address family in memory, where a filter cannot look.
_SYS_SOCKETCALL = 102
_DENIED_CALLS = {"connect": 362, "sendto": 369, "sendmsg": 370, "sendmmsg": 345, "io_uring_setup": 425}
_DENIED_SOCKETCALLS = {"connect": 3, "sendto": 11, "sendmsg": 16, "sendmmsg": 20}


def restrict() -> None:
    _allow_writes_only_under("/dev")
    _deny_connections()


def _allow_writes_only_under(path: str) -> None:
    rights = _LANDLOCK_WRITE_FILE | _LANDLOCK_REFER
    ruleset = checked(libc.syscall(_SYS_LANDLOCK_CREATE_RULESET, struct.pack("Q", rights), 8, 0), "landlock")
    folder = os.open(path, os.O_PATH)
    rule = struct.pack("=Qi", rights, folder)
    checked(libc.syscall(_SYS_LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_RULE_PATH_BENEATH, rule, 0), "landlock")
    checked(libc.syscall(_SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0), "landlock")
    os.close(folder)
    os.close(ruleset)


def _deny_connections() -> None:
    def instruction(code: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
        return struct.pack("HBBI", code, skip_if_true, skip_if_false, operand)

    def deny(numbers: dict[str, int]) -> bytes:
        return b"".join(
            instruction(_JUMP_IF_EQUAL, number, skip_if_false=1) + instruction(_RETURN, _DENY)
            for number in numbers.values()
        )

    code = (
        instruction(_LOAD, _NUMBER_OFFSET)
        + deny(_DENIED_CALLS)
        + instruction(_JUMP_IF_EQUAL, _SYS_SOCKETCALL, skip_if_true=1)
        + instruction(_RETURN, _ALLOW)
        + instruction(_LOAD, _FIRST_ARGUMENT_OFFSET)
        + deny(_DENIED_SOCKETCALLS)
        + instruction(_RETURN, _ALLOW)
    )
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    checked(libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0), "seccomp")
