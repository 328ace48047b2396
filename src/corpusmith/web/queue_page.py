"""A layer's queue as a list, which is also where a pass through it ends."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.web.sitting import asked_layer, sitting

pages = Blueprint("queue", __name__)


@pages.get("/queue")
def show() -> ResponseReturnValue:
    layer = asked_layer()
    walk = sitting().walk(layer.name)
    return render_template(
        "queue.html",
        layer=layer,
        queue=walk.read(),
        walk=walk,
        last_run=sitting().corpus.truth.last_run(layer.name),
        at_end="end" in request.args,
        rerun="rerun" in request.args,
    )


@pages.post("/rerun")
def rerun() -> ResponseReturnValue:
    layer = asked_layer()
    sitting().corpus.truth.rerun(layer.name)
    sitting().outdate()
    return redirect(url_for(".show", layer=layer.name, rerun=1), 303)
