"""Why there is no sandbox here, and the cure."""

import os
import re

from tdarena.support.errors import MachineError

_APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
_APPARMOR_SIGNS = re.compile("uid map: Permission denied|RTM_NEWADDR|uid_map: Operation not perm")
_APPARMOR_CURE = """\
AppArmor does that on Ubuntu 24.04 and later, GitHub's runners included. To let bubblewrap alone \
make user namespaces, run:

sudo tee /etc/apparmor.d/bwrap <<'END'
abi <abi/4.0>,
include <tunables/global>
profile bwrap {bwrap} flags=(unconfined) {{
  userns,
}}
END
sudo apparmor_parser -r /etc/apparmor.d/bwrap

"""


class SandboxUnavailable(MachineError):
    def __init__(self, reason: str) -> None:
        #: What is wrong, and how to mend it.
        self.reason = reason
        super().__init__(
            f"The sandbox is unavailable: {reason}No bot was run unconfined. If you trust every "
            'bot, set isolation = "fresh" or pass --isolation fresh.'
        )


def explain(bwrap: str, said: str) -> SandboxUnavailable:
    """The error for a bubblewrap that failed with these words."""
    if _APPARMOR_SIGNS.search(said) or (_apparmor_restricts() and "permi" in said.lower()):
        cure = _APPARMOR_CURE.format(bwrap=os.path.realpath(bwrap))
        return SandboxUnavailable(f"bubblewrap is denied a user namespace ({said}). {cure}")
    return SandboxUnavailable(
        f"bubblewrap cannot start here ({said}). It needs user namespaces, which a container or "
        "the setting user.max_user_namespaces may forbid. Allow them, or use a virtual machine. "
    )


def _apparmor_restricts() -> bool:
    try:
        with open(_APPARMOR_SWITCH) as switch:
            return switch.read().strip() == "1"
    except OSError:
        return False
