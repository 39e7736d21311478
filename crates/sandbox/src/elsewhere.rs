//! Systems on which no sandbox can run.

use std::io;
use std::process::{Child, Command};

use crate::NewDisk;

const WHY: &str = "the sandbox needs Linux on x86-64 or ARM64";

/// None is ever made here.
pub type Channel = std::net::TcpStream;

pub fn obstacle() -> Option<String> {
    Some(WHY.into())
}

pub fn confine(_chat: &str, _channel: i32, _disk: NewDisk) -> io::Result<u8> {
    Err(io::Error::other(WHY))
}

pub fn start(_program: Command, _chat: &str) -> io::Result<(Child, Channel)> {
    Err(io::Error::other(WHY))
}

pub fn leave_interrupts_to_children() {}
