# Makes the configuration of each switch equal to a template. See ../guides/automation.md.
- name: Configure the switches
  hosts: switches
  gather_facts: false
  vars:
    # A switch has no Python, so the tasks run here and call ssh.
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    isrsh_ssh: >-
      ssh -T -o BatchMode=yes {{ ansible_ssh_common_args | default('') }}
      -i {{ ansible_ssh_private_key_file | expanduser | quote }} -p {{ ansible_port | default(2222) }}
      -l {{ ansible_user | quote }} {{ ansible_host | default(inventory_hostname) | quote }}
    isrsh_command: "enable; config replace - {{ 'dry-run' if ansible_check_mode else '' }} | json"
    isrsh_result: "{{ (replaced.stdout | from_json).result if replaced.stdout else {} }}"
  tasks:
    - name: Replace the configuration
      ansible.builtin.command:
        cmd: "{{ isrsh_ssh }} {{ isrsh_command | quote }}"
        stdin: "{{ lookup('ansible.builtin.template', isrsh_template | default('switch.isrsh.j2')) }}"
      register: replaced
      check_mode: false # under --check the switch makes a dry run
      no_log: true # the template may hold secrets; what the switch answers does not
      changed_when: isrsh_result.changed | default(false)
      failed_when: false # the next task fails, and can say why

    - name: Show what the switch answered
      ansible.builtin.debug:
        msg:
          differences: "{{ isrsh_result.differences | default([]) }}"
          preview: "{{ isrsh_result.preview | default({}) }}"
          remarks: "{{ replaced.stderr_lines | default([]) }}"
      failed_when: replaced.rc != 0
