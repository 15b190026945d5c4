"""Entries as students hand them in. Each program plays the first legal move."""

import io
import os
import subprocess
import tarfile
import zipfile

from tests.command import script
from tests.machine import MAVEN_REPOSITORY, maven_version

PYTHON = script()
SHELL = """\
#!/bin/sh
while read -r line; do case $line in *'"id":'*)
  id=${line#*'"id":'}; move=null
  case $line in *'"legal":['*) move=${line#*'"legal":["'}; move=\\"${move%%\\"*}\\";; esac
  echo "{\\"id\\":${id%%[,\\}]*},\\"move\\":$move}";; esac; done
"""
C = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char line[1 << 20];
int main(void) {
  while (fgets(line, sizeof line, stdin)) {
    char *id = strstr(line, "\"id\":"), *legal = strstr(line, "\"legal\":[\"");
    if (!id) continue;
    const char *move = legal ? legal + 10 : "\"";
    printf("{\"id\":%d,\"move\":\"%.*s\"}\n", atoi(id + 5), (int)strcspn(move, "\""), move);
    fflush(stdout);
  }
}
"""
JAVA = r"""
import java.util.regex.*;
public class Player {
  public static void main(String[] words) {
    java.util.Scanner in = new java.util.Scanner(System.in);
    while (in.hasNextLine()) {
      String line = in.nextLine();
      Matcher id = Pattern.compile("\"id\":\\d+").matcher(line);
      Matcher move = Pattern.compile("\"legal\":\\[(\"[^\"]*\")").matcher(line);
      String chosen = move.find() ? move.group(1) : "null";
      if (id.find()) System.out.println("{" + id.group() + ",\"move\":" + chosen + "}");
    }
  }
}
"""
RUST = r"""
fn main() {
    let _weights = include_str!("../weights.json");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let rest = match line.split_once("\"id\":") { Some(it) => it.1, None => continue };
        let id = rest.split([',', '}']).next().unwrap();
        let legal = line.split_once("\"legal\":[\"").map_or("", |it| it.1);
        println!("{{\"id\":{id},\"move\":\"{}\"}}", legal.split('"').next().unwrap());
    }
}
"""
GO = """
package main

import ("encoding/json"; "os")

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var message struct { Id *int; Legal []string }
		if in.Decode(&message) != nil { return }
		if message.Id != nil {
			out.Encode(map[string]any{"id": message.Id, "move": append(message.Legal, "")[0]})
		}
	}
}
"""
POM = """<project><dependencies>
<dependency><artifactId>junit</artifactId><scope>test</scope></dependency>
</dependencies></project>"""
PROJECTS = {
    "make": {
        "Makefile": "CFLAGS = -DBUILT_BY_MAKE\nplayer: src/main.c\n\t$(CC) $(CFLAGS) -o $@ $<\n",
        "src/main.c": "#ifndef BUILT_BY_MAKE\n#error\n#endif\n" + C,
        "weights.json": "[]",
    },
    "cmake": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(p C)\n"
        "add_executable(player src/main.c)\n",
        "src/main.c": C,
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "my-bot"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": RUST,
        "weights.json": "[]",
    },
    "go": {"go.mod": "module mine\n\ngo 1.18\n", "cmd/player/main.go": GO},
    "maven": {
        "pom.xml": POM,
        "src/main/java/edu/ann/Player.java": "package edu.ann;\n"
        + JAVA.replace("(System.in)", "(edu.util.Io.IN)"),
        "src/main/java/edu/util/Io.java": "package edu.util;\n"
        "public class Io { public static final java.io.InputStream IN = System.in; }",
        "src/test/java/edu/ann/PlayerTest.java": "import org.junit.Test;",
    },
}


def pom_with_gson():
    """It takes the library and Maven's plug-ins from Debian's packages, and so needs no network."""
    central = f"<id>central</id><url>file://{MAVEN_REPOSITORY}</url>"
    plugins = "".join(
        f"<plugin><artifactId>{name}</artifactId><version>{maven_version(name)}</version></plugin>"
        for name in (f"maven-{it}-plugin" for it in ("compiler", "dependency", "resources"))
    )
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>edu.ann</groupId><artifactId>player</artifactId><version>1</version>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<repositories><repository>{central}</repository></repositories>
<pluginRepositories><pluginRepository>{central}</pluginRepository></pluginRepositories>
<dependencies><dependency><groupId>com.google.code.gson</groupId><artifactId>gson</artifactId>
<version>{maven_version("gson")}</version></dependency></dependencies>
<build><plugins>{plugins}</plugins></build></project>"""


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tar_of(files, compression="gz"):
    """A content that is a pair is a link: its kind, and its goal."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
                content = b""
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def commit(folder, files, date):
    write(folder, files)
    env = {**os.environ, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    who = ["-c", "user.name=Entrant", "-c", "user.email=entrant@example.org"]
    for words in (["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "Work"]):
        subprocess.run(["git", *words], cwd=folder, env=env, check=True, capture_output=True)
