"""The track and the shoreline as GeoJSON (docs/evaluating.md)."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.shoreline import Piece
from deepwl_ros.geometry.track import Track
from deepwl_ros.io.files import replacing
from deepwl_ros.io.mapping import ShoreMapper
from deepwl_ros.io.navigation import NavigationOptions, open_quietly, read_navigation
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.readers.reader import is_bag
from deepwl_ros.pipeline import Result

FORMAT_VERSION = 1
DIGITS = 7  # of a degree: about a centimetre


@contextmanager
def geojson_writer(
    path: Path, source: Path, settings: Settings, options: NavigationOptions, report: Report
) -> Iterator[Callable[[Frame, Result], None]]:
    if not is_bag(source):
        raise InputError(f"{source} is not a bag, so it has no GPS for a map; name a .jsonl file")
    navigation = read_navigation(open_quietly(source), options, settings.base_frame)
    if not (track := navigation.track):
        raise InputError(f"there can be no map, only a .jsonl file: {navigation.why_no_track}")
    mapper, notes = ShoreMapper(navigation, settings), []

    def note(line: str) -> None:
        notes.append(line)
        report(line)

    with replacing(path) as draft:
        for line in navigation.notes:
            note(line)
        if heading := navigation.heading:
            offset, error = math.degrees(heading.offset), math.degrees(heading.error)
            note(f"the heading is the IMU's yaw {offset:+.0f} degrees, to within {error:.0f}")
        if mapper.lack:
            note(f"no shoreline, only the track: {mapper.lack}")
        yield mapper.add
        pieces = mapper.pieces()
        if not (pieces or mapper.lack):
            note(f"no shoreline, only the track: {mapper.why_empty}")
        legs = [
            Piece(track.places[part], track.errors[part].max(), track.times[part[-1]])
            for part in track.stretches()
        ]
        features = [_feature("track", leg, track) for leg in legs]
        features += [_feature("shore", piece, track) for piece in pieces]
        whole = {"type": "FeatureCollection", "format": FORMAT_VERSION, "notes": notes}
        draft.write_text(json.dumps(whole | {"features": features}, separators=(",", ":")) + "\n")


def _feature(kind: str, piece: Piece, track: Track) -> dict[str, object]:
    points = track.degrees(piece.places).round(DIGITS).tolist()
    shape, coordinates = ("LineString", points) if len(points) > 1 else ("Point", points[0])
    uncertainty, time = (round(float(value), 2) for value in (piece.uncertainty, piece.time))
    return {
        "type": "Feature",
        "properties": {"kind": kind, "uncertainty": uncertainty, "time": time},
        "geometry": {"type": shape, "coordinates": coordinates},
    }
