"""The workers' verdicts, the evidence behind each, and excluding or restoring one."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from corpusmith.core.errors import quoted
from corpusmith.web.sitting import asked_layer, sitting

pages = Blueprint("workers", __name__)

VERDICTS = ("exclude", "watch", "keep")


@pages.get("/workers")
def listing() -> ResponseReturnValue:
    layer = asked_layer()
    screened = sitting().corpus.workers.screen(layer.name)
    workers = sorted(screened.workers, key=lambda worker: VERDICTS.index(worker.verdict))
    return render_template("workers.html", layer=layer, screened=screened, workers=workers)


@pages.get("/worker")
def show() -> ResponseReturnValue:
    layer, name = asked_layer(), request.args["name"]
    screened = sitting().corpus.workers.screen(layer.name)
    worker = next((each for each in screened.workers if each.annotator == name), None)
    if worker is None:
        abort(404, f"Layer {quoted(layer.name)} has no worker {quoted(name)} to screen.")
    return render_template("worker.html", layer=layer, screened=screened, worker=worker)


@pages.post("/worker/<any(exclude, restore):action>")
def change(action: str) -> ResponseReturnValue:
    here, layer, name = sitting(), asked_layer(), request.args["name"]
    call = here.corpus.workers.exclude if action == "exclude" else here.corpus.workers.restore
    call([name], reason=request.form.get("reason", "").strip() or None, actor=here.actor)
    here.outdate()
    return redirect(url_for(".show", layer=layer.name, name=name, changed=1), 303)
