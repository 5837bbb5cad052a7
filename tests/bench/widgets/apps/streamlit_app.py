"""Streamlit's ordinary widgets. Each run of the script writes the session's state to STATE_FILE."""

import datetime
import json
import os
from pathlib import Path

import pandas as pd
import streamlit as st

COUNTRIES = "Argentina Australia Austria Belgium Brazil Canada Chile China Denmark Egypt Finland France Germany Greece India Italy Japan Kenya Mexico Niger Nigeria Norway Peru Poland Portugal Spain Sweden Vietnam"


def did(action):
    st.session_state.did = [*st.session_state.get("did", []), action]


def inputs():
    left, middle, right = st.columns(3)
    with left:
        st.text_input("Name", key="name")
        st.text_input("API token", type="password", key="token")
        st.text_area("Feedback", key="feedback")
        st.number_input("Seats", 1, 50, 2, key="seats")
        st.date_input("Start date", datetime.date(2031, 4, 10), key="start")
        st.time_input("Alarm", datetime.time(8, 0), key="alarm")
    with middle:
        st.selectbox("Contact method", ["Email", "Home phone", "Mobile phone"], key="contact")
        st.selectbox("Country", COUNTRIES.split(), index=None, key="country")
        st.multiselect("Colours", ["Green", "Yellow", "Red", "Blue"], key="colours")
        st.radio("Genre", ["Comedy", "Drama", "Documentary"], key="genre")
        st.checkbox("I agree", key="agree")
        st.toggle("Dark charts", True, key="dark")
    with right:
        st.slider("Age", 0, 100, 25, key="age")
        st.select_slider("Size", ["S", "M", "L", "XL"], key="size")
        st.pills("Topic", ["News", "Sport", "Music"], key="topic")
        st.segmented_control("Direction", ["North", "East", "South"], key="direction")
        file = st.file_uploader("Contract")
        st.session_state.file = file and file.name
        st.button("Run report", on_click=did, args=["report"])


@st.dialog("Cast your vote")
def vote():
    reason = st.text_input("Reason")
    if st.button("Send vote"):
        did(f"vote {reason}")
        st.rerun()


def layout():
    st.sidebar.selectbox("Region", ["Europe", "Asia", "Africa"], key="region")
    st.sidebar.button("Refresh", on_click=did, args=["refresh"])
    left, right = st.columns(2)
    with left:
        st.metric("Revenue", "$12,400", "8%")
        with st.form("order"):
            product = st.text_input("Product")
            quantity = st.number_input("Quantity", 1, 99)
            if st.form_submit_button("Place order"):
                did(f"order {quantity} {product}")
                st.success("Order placed")
        with st.expander("Advanced"):
            st.checkbox("Verbose logs", key="verbose")
        with st.popover("Filters"):
            st.checkbox("Only open items", key="only_open")
        if st.button("Vote"):
            vote()
    with right:
        summary, settings = st.tabs(["Summary", "Settings"])
        summary.table(pd.DataFrame({"Fruit": ["Apples", "Pears"], "Stock": [14, 9]}).set_index("Fruit"))
        settings.text_input("Title", key="title")
        prices = st.data_editor(pd.DataFrame({"Item": ["Lamp", "Desk"], "Price": [30, 120]}), hide_index=True)
        st.session_state.prices = prices["Price"].tolist()
    prompt = st.chat_input("Ask something")
    if prompt:
        did(f"ask {prompt}")


st.set_page_config(layout="wide")
{"inputs": inputs, "layout": layout}[st.query_params["page"]]()
state = {name: value for name, value in st.session_state.items() if not name.startswith("FormSubmitter")}
draft = Path(os.environ["STATE_FILE"] + ".new")
draft.write_text(json.dumps(state, default=str))
draft.replace(os.environ["STATE_FILE"])
