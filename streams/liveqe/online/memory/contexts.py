"""The hashes under which the memory files what it learns: of the editor, the domain, the very source."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.text.scanner import FORM, WORD, mix

NAMES = "shard domain engine document source pair user stream user_pair"
SHARD, DOMAIN, ENGINE, DOCUMENT, SOURCE, PAIR, USER, STREAM, USER_PAIR, CONTEXTS = range(10)


@kernel
def user_key(editor: int) -> int:
    return mix(USER, editor)


@kernel
def context_keys(
    editors: tuple[int, ...], names: tuple[int, int, int, int], source: Array, mt: Array
) -> Array:
    """A row of hashes for each editor, given those of the domain, engine, document and region. 0 is none."""
    domain, engine, document, region = names
    of_source = 0
    for i in range(len(source)):
        of_source = mix(of_source, source[i, WORD])
    of_source = of_pair = mix(of_source, region)
    for j in range(len(mt)):
        of_pair = mix(of_pair, mt[j, FORM])
    rows = np.empty((len(editors), CONTEXTS), np.int64)
    for n in range(len(editors)):
        keys, editor = rows[n], editors[n]
        keys[SHARD], keys[DOMAIN], keys[ENGINE] = 2**30, mix(mix(DOMAIN, domain), region), mix(ENGINE, engine)
        keys[DOCUMENT], keys[SOURCE], keys[PAIR] = (
            document and mix(DOCUMENT, document),
            of_source,
            mix(of_pair, PAIR),
        )
        keys[USER], keys[STREAM] = editor and user_key(editor), editor and mix(editor, domain)
        keys[USER_PAIR] = editor and mix(editor, keys[PAIR])
    return rows
