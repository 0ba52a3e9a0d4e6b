"""What a person does on the page."""


def press(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).first.click()


def begin(page, *names, players=None, computers=()):
    if players:
        page.get_by_label("Players").select_option(str(players))
    for place, name in enumerate(names, 1):
        page.get_by_label(f"Player {place}", exact=True).fill(name)
    for seat in computers:
        page.get_by_label(f"Computer in seat {seat}", exact=True).check()
    press(page, "Start")
    return page


def tap(page, *faces):
    for face in faces:
        page.get_by_role("group", name="Faces").get_by_label(str(face), exact=True).click()


def bank(page, points):
    page.get_by_label("Or the turn's score").fill(str(points))
    press(page, "Bank")


def scores(page):
    return page.locator(".score").all_inner_texts()


def get_menu_texts(menu):
    """Return the options of a select element, apart from its placeholder."""
    return [text for text in menu.locator("option").all_text_contents() if text != "…"]


def correct(page, *points, to_play=None, round=None):
    """Type into the form of Scores, as on a keyboard. None leaves a score alone."""
    press(page, "Scores")
    dialog = page.get_by_role("dialog")
    for place, score in enumerate(points):
        if score is not None:
            dialog.locator("input").nth(place).press_sequentially(str(score))
    if to_play:
        dialog.get_by_label("To play").select_option(to_play)
    if round:
        dialog.get_by_label("Round").press_sequentially(str(round))
    press(page, "Save")
