"""Mutation by whole words and lines, which keeps much of the input valid JSON or Python.

Changing bytes alone, nearly every input ends at the first syntax error, before our own code.
"""

import random
import re

import atheris

_TOKEN = re.compile(rb'"[^"\n]*"|\w+|\s+|.', re.DOTALL)
_ODD = r"""
    "" "{*}" "{#}" "{{" "{name|date:%}" "{$X}" "{^name}" "{@unique}" "\u0000" "\ud800" "\n" "\\"
    "\"" "'" "/" "1,2" "on" "İß" "²" -1 0 1e999 99999999999 null None true True [] {} ()
"""


def mutator(*samples):
    """A custom mutator for atheris, whose words and lines are those of ``samples``."""
    text = b"\n".join(samples)
    words = sorted(set(re.findall(rb"\w+", text)))
    texts = sorted({*re.findall(rb'"[^"\n]*"', text), *(b'"%s"' % word for word in words)})
    odd, lines = _ODD.encode().split(), text.splitlines(keepends=True)

    def change_a_token(data, dice):
        tokens = _TOKEN.findall(data)
        places = [at for at, token in enumerate(tokens) if re.match(rb'["\w]', token)]
        if places:
            at = dice.choice(places)
            alike = texts if tokens[at].startswith(b'"') else words
            tokens[at] = dice.choice(dice.choice([alike, odd, [tokens[each] for each in places]]))
        return b"".join(tokens)

    def change_a_line(data, dice):
        own = data.splitlines(keepends=True)
        at = dice.randint(0, len(own))
        own[at : at + dice.randint(0, 1)] = dice.choices(lines, k=dice.randint(0, 1))
        return b"".join(own)

    def mutate(data, max_size, seed):
        dice = random.Random(seed)
        change = dice.choice([change_a_token, change_a_token, change_a_line, None])
        return change(data, dice)[:max_size] if change else atheris.Mutate(data, max_size)

    return mutate
