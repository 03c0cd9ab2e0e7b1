"""Drives the switch as netmiko's users do. Arguments: a driver, a port on loopback and the name of an account to add."""
import sys

from netmiko import ConnectHandler

switch = ConnectHandler(
    device_type=sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]),
    username="admin", password="123456", secret="voltaire",
    fast_cli=True, global_delay_factor=0.4,  # it takes 0.8 s of silence for the end of an answer, and not 2 s
)
switch.enable()
print("prompt", repr(switch.find_prompt()))
switch.send_command("config sm sm-info priority set 14")
print("priority", repr(switch.send_command("sm-info show | include priority")))
print(switch.send_config_set(["sm", "sm-info hoq set 17"]))
print(switch.send_config_set(["begin", "security account add %s read-only" % sys.argv[3], "commit"]))
print("after", repr(switch.find_prompt()))
print(switch.send_command("show running-config"))
switch.disconnect()
