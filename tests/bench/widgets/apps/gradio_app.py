"""Gradio's ordinary components. The server writes their values to STATE_FILE whenever one changes."""

import json
import os
import threading
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

COUNTRIES = "Argentina Australia Austria Belgium Brazil Canada Chile China Denmark Egypt Finland France Germany Greece India Italy Japan Kenya Mexico Norway Peru Poland Spain Sweden"
writing = threading.Lock()


def publish(values):
    state = {component.label: value for component, value in values.items()}
    state["Document"] = state["Document"] and Path(state["Document"]).name
    with writing:
        draft = Path(os.environ["STATE_FILE"] + ".new")
        draft.write_text(json.dumps(state))
        draft.replace(os.environ["STATE_FILE"])


async def stay_local(request, answer):
    """Gradio's page asks other hosts for fonts and a script, and works without them."""
    response = await answer(request)
    response.headers["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
    return response


with gr.Blocks() as app:
    with gr.Row():
        with gr.Column():
            name = gr.Textbox(label="Name")
            fields = [
                name,
                gr.Textbox(label="Prompt", lines=2, value="A red fox"),
                gr.Number(label="Seed", value=7),
                gr.Slider(0, 100, value=20, step=1, label="Steps"),
                gr.Dropdown(["Small", "Base", "Large", "Large v2"], value="Base", label="Model"),
                gr.Dropdown(COUNTRIES.split(), value=None, label="Country"),
                gr.Dropdown(["Sketch", "Oil", "Photo"], value=[], multiselect=True, label="Styles"),
            ]
        with gr.Column():
            fields += [
                gr.Radio(["PNG", "JPEG", "WebP"], value="PNG", label="Format"),
                gr.CheckboxGroup(["Crop", "Sharpen", "Denoise"], value=["Crop"], label="Filters"),
                gr.Checkbox(label="Keep history", info="Stored for a week"),
                gr.DateTime(label="Deadline", include_time=False, type="string"),
                gr.File(label="Document", height=150),
            ]
            with gr.Accordion("Advanced", open=False):
                fields.append(gr.Checkbox(label="Half precision"))
        with gr.Column():
            with gr.Tab("Result"):
                greeting = gr.Textbox(label="Greeting")
                gr.Button("Greet").click(lambda text: f"Hello {text}!", name, greeting)
                stock = gr.Dataframe(
                    [["Lamp", "30"], ["Desk", "120"]],
                    headers=["Item", "Price"],
                    type="array",
                    label="Stock",
                    interactive=True,
                )
                fields += [greeting, stock, gr.Code("x = 1", language="python", label="Script", interactive=True)]
            with gr.Tab("Notes"):
                fields.append(gr.Textbox(label="Remark"))
    gr.on(
        [app.load, *(field.change for field in fields)],
        publish,
        set(fields),
        trigger_mode="always_last",
        show_progress="hidden",
    )

app.launch(
    server_name="127.0.0.1",
    ssr_mode=False,
    app_kwargs={"middleware": [Middleware(BaseHTTPMiddleware, dispatch=stay_local)]},
)
