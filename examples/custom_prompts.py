"""Custom prompts for five kinds of screen, and how to put one on an action.

Run it with ``python examples/custom_prompts.py PLAYBOOKS "STEP" ACTION_NUMBER KIND``, or with no
arguments to print the prompts.
"""

import sys

from trajcache.playbooks import StepKey, open_store, set_custom_prompt

PROMPTS = {
    "key-element": (
        "Hit if the red circle on desktop #2 is on an enabled button that sends the invoice, "
        "labelled Send or Send now. Miss if it is on anything else, or if the button is greyed "
        "out or covered. Ignore the invoice's number, lines and total."
    ),
    "layout": (
        "Hit if desktop #2 shows the planning board with the columns To do, Doing and Done in "
        "that order, and the circle is on the plus sign above To do. Miss if a column is missing, "
        "renamed or reordered, or a dialog is open. Ignore the cards and how many there are."
    ),
    "region": (
        "Look only at the Payment box on the right. Hit if it names a test card ending in 4242 "
        "and the circle is on its Pay button. Miss if it names any other card or shows an error. "
        "Ignore the basket and the offers on the left, and any amount."
    ),
    "either-or": (
        "Hit if the circle is on Continue, and the import has ended in either of two ways: "
        "'All rows imported' or 'Nothing new to import'. Miss if it is still running, or "
        "mentions rejected rows. The number of rows and the time taken may be anything."
    ),
    "form": (
        "Hit if the circle is on Save in the New supplier form, Name and IBAN both hold some "
        "text, and no field has a red message. Miss if either is empty, if there is a message, "
        "or if a new field is marked as required. The values themselves will differ."
    ),
}


def main(playbooks: str, step: str, number: str, kind: str) -> None:
    store, key = open_store(playbooks), StepKey.of("do", step)
    playbook = store.get(key)
    if playbook is None:
        sys.exit(f'{playbooks} has no playbook for "{step}".')
    newest = playbook.trajectories[0]
    set_custom_prompt(store, key, newest.digest, int(number), PROMPTS[kind])
    print(f'Action {number} of "{step}" is now judged by the {kind} prompt.')


if __name__ == "__main__":
    if len(sys.argv) == 5:
        main(*sys.argv[1:])
    else:
        print("\n\n".join(f"{kind}: {prompt}" for kind, prompt in PROMPTS.items()))
