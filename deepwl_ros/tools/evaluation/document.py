"""What every report is made of: one HTML file that needs nothing else."""

import base64
from collections.abc import Iterable
from html import escape

import cv2

from deepwl_ros.core.imaging import Array

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
  max-width: 1180px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em } h2 { margin-top: 1.8em; border-bottom: 1px solid #ccd }
h3 { margin: 1.5em 0 .3em } h4 { margin: .6em 0 .2em }
.verdict { border-left: 6px solid #f0b429; background: #f5f6f9; padding: .7em 1em; margin: 1em 0 }
.clean { border-color: #3b8fd0 } .blind { border-color: #b3202c }
.verdict strong { font-size: 1.3em } .verdict ul, .loss ul { margin: .4em 0; padding-left: 1.2em }
.loss { background: #fff3d6; padding: .5em .8em; margin: 1em 0 }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .8em; text-align: right; border-bottom: 1px solid #e3e6ee;
  white-space: nowrap }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.wrap td:first-child { white-space: normal; min-width: 14em }
.note, figcaption, dl { font-size: 13px } .note, dl { color: #4a5363 }
dl { margin: .5em 0 } dt { display: inline; font-weight: 600 } dd { display: inline; margin: 0 }
.grid, .pairs { display: grid; gap: 1em; align-items: start }
.grid { grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)) }
.pairs { grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid } img, svg { width: 100%; display: block }
svg { font-size: 12px } .strip { height: 18px; margin-top: 6px } .map { background: #f5f6f9 }
.ends { display: flex; justify-content: space-between } .key { margin-right: 1em; white-space: pre }
"""


def document(title: str, parts: Iterable[str]) -> str:
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">",
            f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1>",
            *parts,
            "</html>\n",
        ]
    )


def as_jpeg(picture: Array) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def figure(jpeg: bytes, frame: str, heading: str, caption: str) -> str:
    return (
        f'<figure><img alt="{escape(frame)}" '
        f'src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
        f"<figcaption><b>{escape(heading)}</b>: {escape(caption)}</figcaption></figure>"
    )
